/*
 * What stands against a spec's helm.values: a list of {path, item, cure, value, weight}, where
 * `value` is a digest. `item` is
 * a key of the map or the name of an element of the list at `path`, if only that one is meant.
 */
#pragma once

#include "lib/base/json.h"

enum objection_weight {
    OBJECTION_UNKNOWN,  /* the chart does not read it. Another version of the chart may. */
    OBJECTION_REFUSED,  /* but a running instance may keep it */
    OBJECTION_RESERVED, /* for every instance */
};

struct objection {
    const char *path, *item, *cure;
    json_object *value;
    enum objection_weight weight;
};

void objections_add(json_object *objections, struct objection objection);

/* Such as "nextcloud.extraEnv[NAME]". */
const char *objections_name(struct arena *arena, json_object *objection);

/* All of them with their cures, in one line that fits into an error. It shows no value. */
const char *objections_describe(struct arena *arena, json_object *objections);

/* What an instance that was running before its values were checked may keep: {NAME: DIGEST}. */
json_object *objections_tolerate(struct arena *arena, json_object *objections);

/* That part of `tolerated` which is still needed, so that a value which has gone cannot return. */
json_object *objections_still_tolerated(struct arena *arena, json_object *objections,
                                        json_object *tolerated);

/* Refuses unless each is about an unknown value or a tolerated one. `tolerated` may be NULL. */
bool objections_allow(json_object *objections, json_object *tolerated, struct error *error);
