/*
 * Where an instance's objects lie in the bucket of spec.s3: under the `prefix` of its Secret, or
 * else under its own name. Every prefix ends in a slash, so that it covers no other that begins
 * alike.
 */
#pragma once

#include "lib/kube/key.h"
#include "lib/model/instance/record.h"

const char *object_prefix_of(struct arena *arena, struct address instance,
                             const struct record *record);

/* Sets `prefix_r` to the Secret's, or to NULL if it has none. */
bool object_prefix_read(struct arena *arena, json_object *secret, const char **prefix_r,
                        struct error *error);

/* Whether the instance may have stored something, so that its bucket and prefix have to stay. */
bool object_prefix_is_fixed(json_object *instance, const struct record *record, bool installed);

struct object_prefix_facts {
    json_object *instance;
    json_object *secret;
    bool is_fixed;
    bool is_shared;   /* other instances read the same Secret */
    bool has_old_key; /* the one that the instance's copy has */
};

/* Notes the prefix in the record, and in `login` if it is the Secret's. Refuses one that moves. */
bool object_prefix_settle(struct arena *arena, const struct object_prefix_facts *facts,
                          struct record *record, json_object *login, struct error *error);
