/* Whose data a name stands for, and which neighbours must be spared. It only decides. */
#pragma once

#include "lib/model/api/kind.h"

struct tenant_facts {
    const char *given; /* NAME, nc/NAME or nci/NAME */
    const char *namespace;
    json_object *claims;    /* of that namespace */
    json_object *instances; /* all that the caller may see */
    json_object *earlier;   /* the keys of the instances in an unfinished run's list, or NULL */
};

struct tenant {
    struct address address;
    json_object *claim;     /* or NULL */
    json_object *instances; /* one that is deleted, and may have left data, has only its address */
    json_object *others;    /* the claims and instances that stay */
};

struct address tenant_address(const char *namespace, const char *given);

/* Refuses an instance that serves, or is offered to, a Nextcloud that is to stay. */
bool tenant_choose(struct arena *arena, const struct tenant_facts *facts, struct tenant *tenant_r,
                   struct error *error);

/* The key that the paths of an instance's repositories begin with. */
const char *tenant_owner_of(struct arena *arena, json_object *instance);

/* Whether `path` is NAMESPACE/NAME-ID for just this key. */
bool tenant_names_repository(const char *key, const char *path);

/* Why a repository that bears the tenant's name must stay, or NULL. */
const char *tenant_spares_repository(struct arena *arena, const struct tenant *tenant,
                                     const char *path);
