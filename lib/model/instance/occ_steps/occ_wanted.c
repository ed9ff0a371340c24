/* Reading what occ is to set, and telling what Ready waits for from what it does not. */
#include "lib/model/instance/occ_steps/occ_wanted.h"

#include "lib/base/text.h"

static bool is_in_background(json_object *later_step)
{
    return json_text(later_step, "");
}

static json_object *background_digests(struct arena *arena, const struct record *record)
{
    json_object *digests = json_build(arena, "{}");

    json_each_member (step, record->later_steps)
        if (is_in_background(step.value) && json_member(record->wanted, step.key))
            json_put(digests, step.key, step.value);
    return json_count(digests) > 0 ? digests : NULL;
}

struct occ_wanted occ_wanted_read(struct arena *arena, const struct record *record)
{
    json_object *values = record->wanted;

    return (struct occ_wanted){
        .values = values,
        .apps = json_at(values, "apps"),
        .oidc = json_at(values, "oidc"),
        .settings = json_at(values, "settings"),
        .reconcile = json_at(values, "reconcile"),
        .turn = json_at(values, "turn"),
        .signaling = json_at(values, "signaling"),
        .admin_secret = json_text(values, "admin.secret"),
        .admin_digest = json_text(values, "admin.digest"),
        .window_start = json_spelling(values, "maintenance.windowStart"),
        .repairs_apps = json_flag(values, "maintenance.repairApps", false),
        .has_redis = json_flag(values, "redis", false),
        .is_ephemeral = json_flag(values, "ephemeral", false),
        .background = background_digests(arena, record),
    };
}

const char *occ_wanted_digest(struct arena *arena, const struct record *record, const char *url,
                              const char *binding)
{
    json_object *awaited =
        json_build(arena, "{setup: %p, url: %s, binding: %s}", record->wanted, url, binding);

    /* A step is named too, so that the digest changes even if it left by losing its value. */
    json_each_member (step, record->later_steps) {
        if (is_in_background(step.value))
            json_put(json_at(awaited, "setup"), step.key, NULL);
        else
            json_set(awaited, text_format(arena, "laterSteps.%s", step.key), step.value);
    }
    return json_digest(arena, awaited);
}

json_object *occ_wanted_later_step(struct arena *arena, const struct record *record,
                                   const char *name, json_object *value)
{
    json_object *before = json_member(record->later_steps, name);
    json_object *digest = json_string(arena, json_digest(arena, json_build(arena, "[%p]", value)));
    bool is_new = record->wanted && !before;

    return is_new || json_equal(before, digest) ? digest : json_boolean(arena, true);
}
