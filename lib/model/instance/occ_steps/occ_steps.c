/* The steps, and the one way in which each is digested, compared, applied, recorded and reset. */
#include "lib/model/instance/occ_steps/occ_steps.h"

#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/instance/helm_values/exporter.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/settings.h"
#include "lib/model/instance/occ_steps/step_admin.h"
#include "lib/model/instance/occ_steps/step_app_api.h"
#include "lib/model/instance/occ_steps/step_apps.h"
#include "lib/model/instance/occ_steps/step_office.h"
#include "lib/model/instance/occ_steps/step_oidc.h"
#include "lib/model/instance/occ_steps/step_quota.h"
#include "lib/model/instance/occ_steps/step_settings.h"
#include "lib/model/instance/occ_steps/step_theming.h"
#include "lib/model/instance/occ_steps/step_web.h"

static json_object *want_turn(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->copies, "turn");
}

static json_object *want_signaling(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->copies, "signaling");
}

static json_object *want_redis(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_boolean(arena, facts->released->redis);
}

static json_object *want_ephemeral(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_boolean(arena, !json_flag(facts->effective, "persistence.enabled", true));
}

static json_object *want_reconcile(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return facts->reconcile;
}

static json_object *want_maintenance(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->effective, "maintenance");
}

/* Values that are no steps, and only give the steps or the plan something to know. */
static const struct occ_step shared_values[] = {
    {"turn", want_turn},           {"signaling", want_signaling}, {"redis", want_redis},
    {"ephemeral", want_ephemeral}, {"reconcile", want_reconcile}, {"maintenance", want_maintenance},
};

static json_object *want_admin(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *own = json_at(facts->copies, "admin");
    return own ? own : facts->initial_admin;
}

static const char *digest_admin(const struct occ_dialog *dialog)
{
    return dialog->wanted.admin_digest;
}

static json_object *want_apps(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *declared = apps_declared(arena, facts->effective);

    if (!declared)
        return NULL;
    return json_build(arena, "{declared: %p, count: %ld}", declared, apps_count(facts->effective));
}

static json_object *want_oidc(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *oidc = json_at(facts->effective, "oidc");
    json_object *defaults = json_build(arena, "{providerName: 'oidc', clientSecret: %p}",
                                       json_at(facts->copies, "oidc"));

    return json_at(oidc, "enabled") ? json_merge(arena, defaults, oidc) : NULL;
}

/* Only a change of these tries a failed app or provider again: a new host, say, does not. */
static const char *digest_apps_and_oidc(const struct occ_dialog *dialog)
{
    const struct occ_wanted *wanted = &dialog->wanted;

    if (!wanted->apps && !wanted->oidc)
        return NULL;
    return json_digest(dialog->arena,
                       json_build(dialog->arena, "{apps: %p, oidc: %p, local: %s, reconcile: %p}",
                                  wanted->apps, wanted->oidc,
                                  step_oidc_allows_local(wanted) ? "allowed" : NULL,
                                  wanted->reconcile));
}

/* The provider needs its app, so the two succeed or fail together. */
static bool apply_apps_and_oidc(struct occ_dialog *dialog, json_object *apps)
{
    return step_apps_apply(dialog, apps) && step_oidc_apply(dialog, dialog->wanted.oidc);
}

static json_object *want_mail(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->copies, "mail");
}

static json_object *mail_settings(struct occ_dialog *dialog, json_object *copy)
{
    json_object *secret = occ_dialog_read_secret(dialog, json_text(copy, "secret"));

    if (!secret)
        return NULL;
    occ_dialog_hide(dialog, secret_value(dialog->arena, secret, "smtpPassword"));
    return json_build(dialog->arena, "{system: %p}", settings_for_mail(dialog->arena, secret));
}

static json_object *want_app_fields(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *fields =
        json_pick(arena, json_at(facts->effective, "apps"), TEXTS("richdocuments", "spreed"));
    return json_count(fields) > 0 ? fields : NULL;
}

static json_object *app_fields_settings(struct occ_dialog *dialog, json_object *fields)
{
    const char *turn, *signaling;

    if (!occ_dialog_read_value(dialog, dialog->wanted.turn, &turn) ||
        !occ_dialog_read_value(dialog, dialog->wanted.signaling, &signaling))
        return NULL;
    return json_build(dialog->arena, "{apps: %p}",
                      apps_settings(dialog->arena, fields, turn, signaling));
}

static json_object *want_groups(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *groups = json_at(facts->effective, "groups");
    return json_count(groups) > 0 ? groups : NULL;
}

/* A group that has left the spec stays, since files are shared with it. */
static bool apply_groups(struct occ_dialog *dialog, json_object *groups)
{
    struct arena *arena = dialog->arena;
    struct occ_call call = {.program = PROGRAM_GROUPS,
                            .input = json_print(arena, json_build(arena, "{groups: %p}", groups))};

    return !groups ||
           (occ_dialog_call(dialog, call) &&
            occ_dialog_check_exit(dialog, REASON_SETTINGS_REJECTED, "cannot apply spec.groups"));
}

static json_object *want_aliases(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->effective, "ingress.aliases");
}

static json_object *aliases_settings(struct occ_dialog *dialog, json_object *aliases)
{
    return json_build(dialog->arena, "{system: {trusted_domains: %p}}", aliases);
}

static json_object *want_exporter(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return exporter_is_wanted(facts->effective) ? json_boolean(arena, true) : NULL;
}

static json_object *want_defaults(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return settings_defaults(arena);
}

static json_object *defaults_settings(struct occ_dialog *dialog, json_object *defaults)
{
    return json_build(dialog->arena, "{defaults: %p}", defaults);
}

static json_object *want_settings(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->effective, "settings");
}

static json_object *settings_as_given(struct occ_dialog *dialog, json_object *settings)
{
    return settings;
}

static const char *every_time(const struct occ_dialog *dialog)
{
    return NULL;
}

const struct occ_step occ_steps[] = {
    {"admin", want_admin, .apply = step_admin_apply, .digest = digest_admin},
    /* A refused login may stand for long, and must keep no app or provider in service. */
    {"apps", want_apps, .apply = apply_apps_and_oidc, .digest = digest_apps_and_oidc,
     .despite_refusal = true},
    {"oidc", want_oidc,
     .opens = TEXTS("oidc.enabled", "oidc.providerName", "oidc.clientId", "oidc.discoveryUri",
                    "oidc.clientSecretRef.name", "oidc.clientSecretRef.key")},
    {"appApi", step_app_api_want, .apply = step_app_api_apply, .digest = step_app_api_digest},
    {"defaults", want_defaults, .settings = defaults_settings},
    {"mail", want_mail, .settings = mail_settings},
    {"appFields", want_app_fields, .settings = app_fields_settings},
    {"groups", want_groups, TEXTS("groups.id", "groups.displayName"), .apply = apply_groups,
     .is_minor = true},
    {"quota", step_quota_want, TEXTS("quota.perUser"), .apply = step_quota_apply},
    {"theming", step_theming_want, .apply = step_theming_apply, .is_minor = true,
     .opens =
         TEXTS("theming.name", "theming.slogan", "theming.url", "theming.imprintUrl",
               "theming.privacyUrl", "theming.primaryColor", "theming.backgroundColor",
               "theming.logo.configMap", "theming.logo.key", "theming.favicon.configMap",
               "theming.favicon.key", "theming.background.configMap", "theming.background.key")},
    {"office", step_office_want, .apply = step_office_apply},
    {"web", step_web_want, TEXTS("ingress.maxUploadSize"), step_web_settings, step_web_apply,
     every_time},
    {"aliases", want_aliases, TEXTS("ingress.aliases"), aliases_settings},
    {"exporter", want_exporter, .settings = exporter_settings}, /* it adds to the aliases */

    /* New rows go above: spec.settings has the last word, and the host opens last. */
    {"settings", want_settings, .settings = settings_as_given},
    {"appSettings", .apply = step_settings_import_apps, .digest = every_time},
    {"systemSettings", .apply = step_settings_import_system, .digest = every_time},
    {NULL},
};

/* Every record knows these, so they never start out in the background. The list is closed. */
static const char *const *const first_steps =
    TEXTS("admin", "apps", "oidc", "mail", "appFields", "settings");

void occ_steps_update_wanted(struct arena *arena, const struct occ_step *steps,
                             const struct occ_wanted_facts *facts, struct record *record)
{
    json_object *wanted = json_build(arena, "{}"), *later_steps = json_build(arena, "{}");

    array_each (shared, shared_values)
        json_put(wanted, shared->name, shared->want(arena, facts));
    for (const struct occ_step *step = steps; step->name; step++) {
        if (!step->want)
            continue;
        json_object *value = step->want(arena, facts);
        json_put(wanted, step->name, value);
        if (!text_is_among(step->name, first_steps))
            json_put(later_steps, step->name,
                     occ_wanted_later_step(arena, record, step->name, value));
    }
    record->wanted = wanted;
    record->later_steps = json_count(later_steps) > 0 ? later_steps : NULL;
}

/* NULL for a step whose digest is in `steps`. */
static const char **own_member(struct occ_done *done, const struct occ_step *step)
{
    if (text_equal(step->name, "admin"))
        return &done->admin;
    return text_equal(step->name, "apps") ? &done->apps : NULL;
}

static const char *recorded_digest(struct occ_done *done, const struct occ_step *step)
{
    const char **member = own_member(done, step);
    return member ? *member : json_text(json_member(done->steps, step->name), "");
}

static void record_digest(struct occ_dialog *dialog, const struct occ_step *step,
                          const char *digest)
{
    const char **member = own_member(&dialog->done, step);

    if (member) {
        *member = digest;
        return;
    }
    json_object *digests = json_merge(dialog->arena, NULL, dialog->done.steps);
    json_put(digests, step->name, json_string(dialog->arena, digest));
    dialog->done.steps = json_count(digests) > 0 ? digests : NULL;
}

/* NULL while nothing is wanted. */
static const char *wanted_digest(const struct occ_dialog *dialog, const struct occ_step *step,
                                 json_object *value)
{
    if (step->digest)
        return step->digest(dialog);
    if (!value)
        return NULL;
    return json_digest(dialog->arena, json_build(dialog->arena, "{value: %p, reconcile: %p}", value,
                                                 dialog->wanted.reconcile));
}

static bool is_due(const struct occ_step *step, const char *wanted, const char *recorded)
{
    if (wanted)
        return !text_equal(wanted, recorded);
    return recorded || step->digest;
}

static bool gather_settings(struct occ_dialog *dialog, const struct occ_step *step,
                            json_object *value)
{
    json_object *settings = step->settings(dialog, value);

    dialog->settings = json_merge(dialog->arena, dialog->settings, settings);
    return settings;
}

static bool apply_step(struct occ_dialog *dialog, const struct occ_step *step)
{
    json_object *value = json_member(dialog->wanted.values, step->name);

    if (step->settings && value && !gather_settings(dialog, step, value))
        return false;
    if (!step->apply)
        return true;
    const char *digest = wanted_digest(dialog, step, value);
    if (!is_due(step, digest, recorded_digest(&dialog->done, step)))
        return true;
    /* Or a change that is cut off and then taken back would look as if it had never begun. */
    if (!step->digest)
        record_digest(dialog, step, "begun");
    if (!step->apply(dialog, value))
        return false;
    record_digest(dialog, step, digest);
    return true;
}

static bool has_yet_to_catch_up(const struct occ_dialog *dialog, const struct occ_step *step)
{
    json_object *digest = json_member(dialog->wanted.background, step->name);
    return digest && !json_equal(digest, json_member(dialog->done.background.steps, step->name));
}

static bool apply_steps(struct occ_dialog *dialog, const struct occ_step *steps, bool catching_up)
{
    struct error refusal = {0}, minor = {0};

    for (const struct occ_step *step = steps; step->name; step++) {
        bool left_out = (!catching_up && has_yet_to_catch_up(dialog, step)) ||
                        (refusal.reason && !step->despite_refusal);
        if (left_out || apply_step(dialog, step))
            continue;
        if (!dialog->error.reason || step->despite_refusal)
            return false;
        if (step->is_minor && dialog->done.in_use)
            minor = dialog->error;
        else
            refusal = dialog->error;
    }
    dialog->error = refusal.reason ? refusal : minor;
    return !dialog->error.reason;
}

bool occ_steps_apply(struct occ_dialog *dialog, const struct occ_step *steps)
{
    return apply_steps(dialog, steps, false);
}

void occ_steps_catch_up(struct occ_dialog *dialog, const struct occ_step *steps)
{
    if (apply_steps(dialog, steps, true)) {
        dialog->done.background = (struct occ_background){dialog->wanted.background};
        return;
    }
    occ_dialog_back_off(dialog, &dialog->done.background.retry);
    occ_dialog_tell(dialog, LOG_LEVEL_WARNING, reason_or(dialog->error.reason, REASON_OCC_FAILED),
                    text_format(dialog->arena,
                                "a setting that is new in this operator will be tried again: %s",
                                dialog->error.text));
}

void occ_steps_forget(struct occ_done *done)
{
    done->admin = done->apps = done->oidc = NULL;
    done->steps = done->theming = NULL;
    done->background = (struct occ_background){0};
}
