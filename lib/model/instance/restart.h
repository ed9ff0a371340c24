/* Judging a restart that a change from outside has caused, while its instance holds a slot. */
#pragma once

#include "lib/model/instance/health.h"

/* Whether an instance in this state would show by failing that a change is bad. */
bool restart_can_testify(const struct verdict *health);

/* Whether the release job has taken up this digest, rather than waiting for the instance's turn. */
bool restart_has_begun(json_object *instance, const char *release);

struct restart_facts {
    struct verdict health;
    bool pods_complete;
    bool was_healthy;      /* restart_can_testify(), when the change was admitted */
    bool awaits_last_look; /* of occ, before an upgrade's step; nothing has changed yet */
    bool has_begun, is_overdue;
};

enum restart_outcome {
    RESTART_UNDER_WAY,
    RESTART_OVER,  /* the slot is free again, and nothing speaks against the change */
    RESTART_BROKE, /* the change is to be halted */
};

enum restart_outcome restart_judge(const struct restart_facts *facts);
