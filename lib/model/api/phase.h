/* The values of status.phase, for all of our kinds. */
#pragma once

#include "lib/base/json.h"

enum phase {
    PHASE_PENDING,
    PHASE_PROVISIONING,
    PHASE_ASSIGNING, /* a Nextcloud */
    PHASE_CONFIGURING,
    PHASE_READY,
    PHASE_UPGRADING,
    PHASE_RESTORING,
    PHASE_SUSPENDED,
    PHASE_SCALING,   /* a pool */
    PHASE_RUNNING,   /* a command, a backup or a restore */
    PHASE_SUCCEEDED, /* the same */
    PHASE_FAILED,
    PHASE_DELETING,
};

const char *phase_name(enum phase phase);

/* An object without one is Pending, and so is NULL. */
enum phase phase_of(json_object *object);

/* Of a command, a backup or a restore: whether it has succeeded or failed. */
static inline bool phase_is_final(enum phase phase)
{
    return phase == PHASE_SUCCEEDED || phase == PHASE_FAILED;
}
