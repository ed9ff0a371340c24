/*
 * What a health check has found: from the answer of health.php to status.health, and from there to
 * the condition Ready. The tenant's PHP can forge any answer, so each is shortened and checked.
 */
#pragma once

#include <time.h>

#include "lib/model/instance/health.h"

enum { FINDING_SECONDS = 20 }; /* for the whole of health.php */

struct finding {
    enum reason reason; /* NO_REASON if users can work */
    const char *message;
};

/* One run of health.php. */
struct probe {
    json_object *answer; /* NULL if it gave none */
    bool timed_out;
    const char *gist; /* of what it printed */
    bool has_served;  /* see check_plan.h */
    struct finding before;
};

struct finding finding_judge(struct arena *arena, const struct probe *probe);

/* Whether both name one cause. What a server said about it may differ from one try to the next. */
bool finding_is_same(struct finding one, struct finding other);

/* From status.health. */
struct finding finding_of(json_object *instance);

/*
 * Lays the finding over a verdict that is Ready, or that only shows a symptom. `pod_trouble` is
 * what keeps one of the instance's pods from running, or NULL.
 */
struct verdict finding_verdict(struct arena *arena, json_object *instance, struct verdict otherwise,
                               const char *pod_trouble);
