/*
 * When an instance may restart, and what its restart says about the change. A change from outside,
 * such as an edited profile, takes one of a few slots. If it breaks the instance, it is halted for
 * all others.
 */
#pragma once

#include "lib/model/instance/health.h"

#define LOCK_SLOT "restart-slot" /* the type of the slots' locks */

struct restart_request {
    bool is_own;             /* its own spec asks for it */
    bool operation_in_force; /* operation.h */
    bool is_replaced;        /* a spare whose pool makes a new one for this change */
    bool is_halted;
    bool is_suspended;   /* by its host */
    bool changes_logins; /* a Secret is among what has changed */
    bool has_slot;
    bool has_pod; /* a ready one */
    bool command_is_running;
    bool has_paused;      /* it is an upgrade's step whose backup is taken, so users wait for it */
    bool lacks_last_look; /* it is an upgrade's step, and occ has not looked since it has a slot */
};

enum restart_admission {
    RESTART_ADMITTED,
    RESTART_LEFT_TO_POOL,
    RESTART_HALTED,
    RESTART_WAITS_FOR_OPERATION,
    RESTART_WAITS_FOR_RESUME,
    RESTART_WAITS_FOR_COMMAND,
    RESTART_WAITS_FOR_SLOT,
    RESTART_WAITS_FOR_LAST_LOOK,
};

enum restart_admission restart_admit(const struct restart_request *request);

/*
 * Whether the instance would show by failing that this change is bad. For one that is in the middle
 * of a restart, that is what was noted `before` it.
 */
bool restart_was_healthy(const struct restart_request *request, const struct verdict *health,
                         bool before);

/* Whether the release job has taken up this digest, rather than waiting for the instance's turn. */
bool restart_has_begun(json_object *instance, const char *release);

struct restart_facts {
    struct verdict health;
    bool pods_complete;
    bool was_healthy;     /* restart_was_healthy(), when the change was admitted */
    bool is_not_recorded; /* it holds the slot for a release that has yet to be saved */
    bool has_begun, is_overdue;
    bool awaits_registry; /* rollout.h */
    bool is_suspended;    /* by its host, so its pods will show nothing about the change */
    bool step_has_failed; /* it is an upgrade's step, and is to be rolled back */
};

enum restart_outcome {
    RESTART_UNDER_WAY,
    RESTART_OVER,  /* the slot is free again, and nothing speaks against the change */
    RESTART_BROKE, /* the change is to be halted */
};

enum restart_outcome restart_judge(const struct restart_facts *facts);

/* How long a restart may take, given nextcloud.restarts.timeout. */
double restart_seconds(double timeout, bool is_upgrade);
