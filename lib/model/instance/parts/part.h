/* What a part of an instance is, and what its builder may know. parts.c has the list of them. */
#pragma once

#include "lib/model/api/kind.h"
#include "lib/model/instance/record.h"

/* How a part is made, kept and removed. */
enum part_role {
    ROLE_LOGIN,    /* generated once. Data may depend on it, so it stays as long as the data. */
    ROLE_VOLUME,   /* made once, and may grow. It holds the data. */
    ROLE_SERVER,   /* made once and scaled. Only a release changes its pod. */
    ROLE_PLAIN,    /* kept as it is built, since that restarts nothing */
    ROLE_FENCE,    /* the same, but it comes first, and goes without waiting for Ready */
    ROLE_EXPOSURE, /* the same, but only while the host's lock is held. It is the first to go. */

    /* These are made by the step that needs them. */
    ROLE_BOOKKEEPING, /* stays as long as the data */
    ROLE_TEMPORARY,   /* goes with the instance at the latest */
    ROLE_OF_CHART,    /* Helm makes and removes it */
};

enum { PART_RANDOM_LENGTH = 70 };

struct part_facts {
    json_object *instance, *effective;
    const struct record *record;
    const char *random; /* fresh for each login; nothing else may use it */
};

struct server_type {
    const char *pod_template;
    int port;
    const char *resources_field; /* in the spec */
};

struct part;
typedef bool part_condition(const struct part_facts *facts);
typedef json_object *part_builder(struct arena *arena, const struct part *part,
                                  const struct part_facts *facts);

struct part {
    const char *name; /* as in INSTANCE-NAME; NULL is the instance's own name */
    enum kind kind;
    enum part_role role;
    part_builder *build;
    part_condition *is_wanted;        /* NULL is always */
    const char *size_field;           /* of a volume, in the spec */
    const struct server_type *server; /* that it is, or belongs to */
};

struct address part_address(struct arena *arena, json_object *instance, const char *name);

/* An empty part, labelled as the instance's. */
json_object *part_new(struct arena *arena, enum kind kind, json_object *instance, const char *name);

/* `values` maps keys to plain text. */
json_object *part_new_secret(struct arena *arena, json_object *instance, const char *name,
                             json_object *values);

bool part_is_wanted(const struct part *part, const struct part_facts *facts);

/* Whether it stays when the instance goes and its data is kept. */
bool part_stays_with_data(const struct part *part);
