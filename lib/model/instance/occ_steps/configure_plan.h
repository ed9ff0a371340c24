/* What the configure job has to do for an instance whose pods are up, and when it has more. */
#pragma once

#include "lib/kube/object.h"

struct agenda_facts {
    json_object *instance, *setup, *applied;
    bool pod_checked;
    time_t now;
    time_t started; /* when the operator did; ticks before that are not made up for, all at once */
    long interval;  /* between ticks */
};

struct agenda {
    bool check_pod;
    bool leave_maintenance_mode; /* a run that may have switched it on was cut off */
    bool finish_upgrade; /* the release has a version that the apps have not caught up with */
    bool prepare_upgrade;
    bool retire_providers; /* that have left the spec */
    bool configure;
    bool repair_apps;
    bool check_apps;
    bool maintain;
    bool note_requests; /* one was made or taken back, whether or not anything follows from it */
    time_t next;        /* 0 if nothing is ahead */
};

struct agenda agenda_decide(const struct agenda_facts *facts);
bool agenda_has_work(const struct agenda *agenda);

/* The requests that this job answers, as `applied.requests` stores them. */
json_object *agenda_requests(struct arena *arena, json_object *instance);
