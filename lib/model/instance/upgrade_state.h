/*
 * Where an instance stands in one step of an upgrade. The instance job moves the pin and the
 * configure job notes what it has done, so the state follows from both and is stored by neither.
 */
#pragma once

#include "lib/model/instance/record.h"

enum upgrade_state {
    UPGRADE_IDLE,         /* no step is due */
    UPGRADE_PREPARING,    /* a step is due, and the configure job is to note how things stand */
    UPGRADE_PREPARED,     /* it has, so the release may change */
    UPGRADE_ROLLING,      /* the release has the new version, which occ has not met yet */
    UPGRADE_FINISHING,    /* occ has, and completes the database and brings the apps along */
    UPGRADE_APPS_BLOCKED, /* some apps stay behind, until they are mended or that is accepted */
};

struct upgrade_progress {
    const char *released; /* the version that the release has */
    const char *next;     /* that of the step which is due, or NULL */
    const char *seen;     /* the last that occ has reported, or NULL */
    const struct occ_done *done;
};

enum upgrade_state upgrade_state(const struct upgrade_progress *progress);

/* The same, by what the instance's status has published. */
enum upgrade_state upgrade_state_of(json_object *instance, const struct occ_done *done);

/* Whether the release has a version that the data and the apps have not caught up with. */
bool upgrade_state_is_unfinished(enum upgrade_state state);
