/*
 * Whether an instance's release is made again. It is when its inputs change: the pod fields that
 * people wrote, the pin, and the contents of the Secrets that pods read. It is not when only this
 * operator's builders or defaults differ from those that made it, so a new operator restarts
 * nobody.
 */
#pragma once

#include "lib/model/instance/record.h"

struct release_facts {
    json_object *instance, *effective;
    json_object *profile, *pool, *deployment; /* each may be NULL */
    const struct record *record;
    const struct pin *pin;         /* the one to release, which may be ahead of the record's */
    json_object *logins;           /* the values of the Secrets that pods read, by purpose */
    const char *credentials;       /* a salted digest of those Secrets' contents, or NULL */
    json_object *secret_revisions; /* by each Secret's name; only to say what a restart was for */
    bool installed;
    bool stays_root; /* no input: the release that it gives is outdated from the start */
};

enum release_state {
    RELEASE_CURRENT,  /* the recorded one is what this operator builds */
    RELEASE_OUTDATED, /* it is not, and it stands */
    RELEASE_DUE,      /* `content` is to replace it, once the restart is admitted */
};

struct release_plan {
    enum release_state state;
    struct release_content content; /* as this operator builds it */
    struct release_inputs inputs;   /* for the record, at once unless it is due */
    bool is_own;                    /* it is due by the instance's own wish, and needs no slot */

    /* The recorded release's digest, if the operator is known to have made that; else NULL. */
    const char *recorded;
};

struct release_plan release_plan_make(struct arena *arena, const struct release_facts *facts);

const char *release_plan_digest(struct arena *arena, const struct release_content *content);

/* By the record's own word. */
bool release_plan_never_had_pods(const struct record *record, bool installed);
