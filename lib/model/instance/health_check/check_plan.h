/* Whether an instance's health check is due, what it is to cover, and when the next one is. */
#pragma once

#include "lib/model/instance/record.h"

struct check_facts {
    json_object *instance;
    json_object *pods; /* all that carry its label */
    const struct record *record;
    time_t now;
    time_t checked_at; /* or when this operator first saw it running; 0 if that is now */
    long health_period, maintenance_period;
};

struct check_plan {
    json_object *pod; /* to look in; NULL if there is none, or an operation is changing it */
    bool has_served;  /* so a web server that does not answer is not merely starting */
    bool is_due;
    bool counts_usage, lists_apps;
    bool forgets; /* what has been found is about data or code that is being replaced */
    time_t next;  /* 0 if only a change can make one due */
};

struct check_plan check_plan_decide(const struct check_facts *facts);

/* For status.health.request: a digest of the annotation check-apps, or NULL. */
const char *check_plan_request(struct arena *arena, json_object *instance);
