/* The steps, and what each one takes from the spec. */
#include "lib/model/instance/occ_steps/occ_steps.h"

#include "lib/base/json_tree.h"
#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"

static json_object *want_admin(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *own = json_at(facts->copies, "admin");
    return own ? own : facts->initial_admin;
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

static json_object *want_mail(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->copies, "mail");
}

static json_object *want_app_fields(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *fields =
        json_pick(arena, json_at(facts->effective, "apps"), TEXTS("richdocuments", "spreed"));
    return json_count(fields) > 0 ? fields : NULL;
}

static json_object *want_turn(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->copies, "turn");
}

static json_object *want_signaling(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->copies, "signaling");
}

static json_object *want_settings(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_at(facts->effective, "settings");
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

const struct occ_step occ_steps[] = {
    {"admin", want_admin, .is_original = true},
    {"apps", want_apps, .is_original = true},
    {"oidc", want_oidc,
     .opens = TEXTS("oidc.enabled", "oidc.providerName", "oidc.clientId", "oidc.discoveryUri",
                    "oidc.clientSecretRef.name", "oidc.clientSecretRef.key"),
     .is_original = true},
    {"mail", want_mail, .is_original = true},
    {"appFields", want_app_fields, .is_original = true},
    {"settings", want_settings, .is_original = true},
    {"turn", want_turn, .is_original = true},
    {"signaling", want_signaling, .is_original = true},
    {"redis", want_redis, .is_original = true},
    {"ephemeral", want_ephemeral, .is_original = true},
    {"reconcile", want_reconcile, .is_original = true},
    {"maintenance", want_maintenance, .is_original = true},
    {NULL},
};

void occ_steps_update_wanted(struct arena *arena, const struct occ_step *steps,
                             const struct occ_wanted_facts *facts, struct record *record)
{
    json_object *wanted = json_build(arena, "{}"), *later_steps = json_build(arena, "{}");

    for (const struct occ_step *step = steps; step->name; step++) {
        if (!step->want)
            continue;
        json_object *value = step->want(arena, facts);
        json_put(wanted, step->name, value);
        if (!step->is_original)
            json_put(later_steps, step->name,
                     occ_wanted_later_step(arena, record, step->name, value));
    }
    record->wanted = wanted;
    record->later_steps = json_count(later_steps) > 0 ? later_steps : NULL;
}
