/* The calls that carry out what oidc.h decides. */
#include "lib/model/instance/occ_steps/step_oidc.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/oidc.h"

/* Returns the providers as they are afterwards. An empty order changes nothing. */
static json_object *carry_out(struct occ_dialog *dialog, json_object *order)
{
    if (!occ_dialog_call(dialog, (struct occ_call){.program = PROGRAM_PROVIDERS,
                                                   .input = json_print(dialog->arena, order)}))
        return NULL;
    json_object *found = json_at(occ_dialog_json(dialog), "providers");
    if (!found)
        occ_dialog_complain(dialog, NO_REASON, "cannot read or change the providers of " APP_OIDC);
    return found;
}

static bool follow_plan(struct occ_dialog *dialog, json_object *oidc, const struct oidc_plan *plan)
{
    json_object *order =
        json_build(dialog->arena, "{retire: [], keep: %p, name: %s}",
                   plan->moves ? json_at(plan->keep, "id") : NULL, json_text(oidc, "providerName"));

    json_each (row, plan->retire)
        json_append(json_at(order, "retire"), json_at(row, "id"));
    if ((plan->moves || json_count(plan->retire) > 0) && !carry_out(dialog, order))
        return false;
    json_each (row, plan->retire)
        occ_dialog_tell(dialog, LOG_LEVEL_INFO, REASON_PROVIDER_RETIRED,
                        text_format(dialog->arena,
                                    "the provider %s logs nobody in any more; its accounts are "
                                    "kept, and work again if spec.oidc names it",
                                    json_text(row, "providerName")));
    return true;
}

static json_object *with_name(struct arena *arena, json_object *names, const char *name)
{
    json_object *all = names ? json_copy(arena, names) : json_build(arena, "[]");

    if (name && !json_find(all, "", name))
        json_append(all, json_string(arena, name));
    return all;
}

/* Leaves at most one row of ours. `refusal` is filled if that cannot have the spec's name. */
static bool arrange_rows(struct occ_dialog *dialog, json_object *oidc, struct error *refusal)
{
    struct arena *arena = dialog->arena;
    struct occ_done *done = &dialog->done;
    json_object *found = carry_out(dialog, json_build(arena, "{}"));
    const char *name = json_text(oidc, "providerName");
    struct oidc_plan plan;

    if (!found)
        return false;
    if (!oidc_decide(arena, oidc, done, found, &plan, refusal))
        name = json_flag(plan.keep, "retired", true) ? NULL : json_text(plan.keep, "providerName");

    /* Noted first, so that a run which is cut off leaves no row that we have forgotten. */
    done->providers = with_name(arena, done->providers, name);
    if (plan.moves || !plan.keep || refusal->reason)
        done->oidc = NULL;
    if (!follow_plan(dialog, oidc, &plan))
        return false;
    done->providers = name ? with_name(arena, NULL, name) : NULL;
    done->kept_provider = refusal->reason ? name : NULL;
    return true;
}

static bool is_set(const struct occ_dialog *dialog, json_object *oidc)
{
    return text_equal(json_digest(dialog->arena, oidc), dialog->done.oidc);
}

static bool set_provider(struct occ_dialog *dialog, json_object *oidc)
{
    struct arena *arena = dialog->arena;
    struct occ_call call = {
        TEXTS("user_oidc:provider",
              text_format(arena, "--clientid=%s", json_text(oidc, "clientId")),
              text_format(arena, "--discoveryuri=%s", json_text(oidc, "discoveryUri")),
              "--clientsecret-env=OC_PASS", "--", json_text(oidc, "providerName")),
        .fresh_start = true};

    if (!apps_is_enabled(dialog->listed, APP_OIDC))
        return fail(&dialog->error, "the app " APP_OIDC " cannot be enabled: %s",
                    text_or(json_text(dialog->app_errors, APP_OIDC), "occ gave no reason"));
    if (is_set(dialog, oidc))
        return true;
    return occ_dialog_read_value(dialog, json_at(oidc, "clientSecret"), &call.password) &&
           occ_dialog_call(dialog, call) &&
           occ_dialog_check_exit(dialog, NO_REASON, "cannot set the provider");
}

bool step_oidc_allows_local(const struct occ_wanted *wanted)
{
    return wanted->oidc && json_flag(wanted->settings, "system.allow_local_remote_servers", false);
}

/* That setting opens every local address to the tenant, so it stays the host's decision. */
static bool check_address(struct occ_dialog *dialog, json_object *oidc, struct error *refusal)
{
    json_object *order = json_build(dialog->arena, "{url: %s}", json_text(oidc, "discoveryUri"));
    struct occ_call call = {.program = PROGRAM_LOCAL_ADDRESS,
                            .input = json_print(dialog->arena, order)};

    if (step_oidc_allows_local(&dialog->wanted) || !occ_dialog_call(dialog, call) ||
        !json_flag(occ_dialog_json(dialog), "refused", false))
        return true;
    return refuse(refusal, REASON_PROVIDER_ADDRESS_LOCAL,
                  "spec.oidc.discoveryUri leads to a local address, which Nextcloud does not call; "
                  "give a public one, or have the host set "
                  "spec.settings.system.allow_local_remote_servers");
}

bool step_oidc_apply(struct occ_dialog *dialog, json_object *oidc)
{
    bool enabled = json_flag(oidc, "enabled", false);
    struct error refusal = {0};

    if ((oidc_has_leftovers(oidc, &dialog->done) ||
         (enabled && apps_is_enabled(dialog->listed, APP_OIDC) && !is_set(dialog, oidc))) &&
        !arrange_rows(dialog, oidc, &refusal))
        return false;
    bool set = enabled && !refusal.reason && set_provider(dialog, oidc);
    dialog->done.oidc = set ? json_digest(dialog->arena, oidc) : NULL;
    if (!enabled)
        occ_dialog_remove_condition(dialog, "OidcConfigured");
    else if (set && check_address(dialog, oidc, &refusal))
        occ_dialog_set_condition(dialog, "OidcConfigured", true, REASON_PROVIDER_SET,
                                 "the provider is as spec.oidc says");
    else
        occ_dialog_set_condition(dialog, "OidcConfigured", false,
                                 reason_or(refusal.reason, REASON_PROVIDER_NOT_SET),
                                 refusal.reason ? refusal.text : dialog->error.text);
    return true;
}
