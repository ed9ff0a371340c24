/* What a check of doctor finds, and the visit in which it may leave what later checks need. */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

enum result { RESULT_OK, RESULT_WARNING, RESULT_FAILED, RESULT_SKIPPED };

struct finding {
    enum result result;
    const char *message;
};

struct visit {
    struct session *session;
    struct arena *arena;
    json_object *config; /* from --config, or NULL */

    const char *namespace; /* the operator's */
    json_object *lease;    /* or NULL */
    bool has_leader;
    json_object *pod; /* the leader, if that is a pod */
    const char *helm; /* once it has been seen to work, here or in `pod` */
};

#define finding_of(visit, result, ...) \
    ((struct finding){result, text_format((visit)->arena, __VA_ARGS__)})

/* For a request that failed: skipped if we lack the right to `deed`, and otherwise failed. */
struct finding finding_from_error(struct visit *visit, const char *deed);
