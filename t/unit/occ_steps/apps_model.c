/* The diff of declared and listed apps, against a table of every app's wish and state. */
#include "t/unit/seeded.h"

#include "lib/model/instance/occ_steps/apps.h"

enum wish { UNNAMED, ON, OFF, WISHES };
enum state { ABSENT, ENABLED, DISABLED, STATES };

/* In the order in which the buckets are to list them. */
static const char *const ids[] = {"calendar", "contacts", "deck", "mail", "spreed", APP_OIDC};

static const char *const buckets[WISHES][STATES] = {
    [ON] = {[ABSENT] = "missing", [ENABLED] = "installed", [DISABLED] = "disabled"},
    [OFF] = {[ENABLED] = "disabled"},
};

/* In any of the ways that a spec has. */
static void declare(struct arena *arena, struct dice *dice, json_object *spec, const char *id,
                    enum wish wish)
{
    json_object *entry = json_build(arena, "{}");
    const char *path = roll_among(dice, TEXTS("apps.", "apps.custom.", "apps.custom.our-"));

    if (wish == OFF || roll(dice, 2))
        json_put(entry, "enabled", json_boolean(arena, wish == ON));
    if (text_equal(path, "apps.custom.our-"))
        json_put(entry, "appId", json_string(arena, id));
    json_set(spec, text_format(arena, "%s%s", path, id), entry);
}

static json_object *list(struct arena *arena, const enum state *states)
{
    json_object *listed = json_build(arena, "{enabled: [], disabled: []}");

    array_each (id, ids) {
        enum state state = states[id - ids];
        if (state != ABSENT)
            json_set(listed,
                     text_format(arena, "%s.%s", state == ENABLED ? "enabled" : "disabled", *id),
                     json_string(arena, "1.0.0"));
    }
    return listed;
}

PROPERTY(each_app_is_in_the_bucket_of_its_wish_and_state, 300)
{
    json_object *spec = json_build(arena, "{apps: {}}");
    json_object *expected = json_build(arena, "{installed: [], missing: [], disabled: []}");
    enum wish wishes[COUNT_OF(ids)];
    enum state states[COUNT_OF(ids)];
    unsigned first = roll(dice, COUNT_OF(ids));

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        size_t app = (first + i) % COUNT_OF(ids);
        wishes[app] = roll(dice, WISHES);
        states[app] = roll(dice, STATES);
        if (wishes[app] != UNNAMED)
            declare(arena, dice, spec, ids[app], wishes[app]);
    }
    for (size_t app = 0; app < COUNT_OF(ids); app++) {
        const char *bucket = buckets[wishes[app]][states[app]];
        if (bucket && !text_equal(ids[app], APP_OIDC))
            json_append(json_at(expected, bucket), json_string(arena, ids[app]));
    }
    json_object *declared = apps_declared(arena, spec), *listed = list(arena, states);
    json_object *found = apps_compare(arena, declared, listed);

    expect(apps_validate(spec, error) && apps_list_is_sound(listed));
    expect_text(json_print(arena, found), json_print(arena, expected));

    /* Acting on just the apps that it names leaves nothing to act on. */
    for (size_t app = 0; app < COUNT_OF(ids); app++)
        if (json_find(json_at(found, "missing"), "", ids[app]) ||
            json_find(json_at(found, "disabled"), "", ids[app]))
            states[app] = wishes[app] == ON ? ENABLED : DISABLED;
    json_object *after = apps_compare(arena, declared, list(arena, states));
    expect(json_count(json_at(after, "missing")) + json_count(json_at(after, "disabled")) == 0);
}
