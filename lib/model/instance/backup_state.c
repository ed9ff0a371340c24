/* The names under which the states of backups and restores are stored. */
#include "lib/model/instance/backup_state.h"

const char *const backup_state_task_names[] = {
    [TASK_NONE] = "",           [TASK_LIST] = "list", [TASK_BACKUP] = "backup",
    [TASK_RESTORE] = "restore", [TASK_TIDY] = "tidy", NULL,
};

const char *const backup_state_cause_names[] = {
    [CAUSE_NONE] = "",           [CAUSE_SCHEDULE] = "schedule", [CAUSE_REQUEST] = "request",
    [CAUSE_UPGRADE] = "upgrade", [CAUSE_RESTORE] = "restore",   NULL,
};

const char *const backup_state_stage_names[] = {
    [RESTORE_NONE] = "",
    [RESTORE_LOOKING] = "looking",
    [RESTORE_CHECKING] = "checking",
    [RESTORE_APPROVED] = "approved",
    [RESTORE_STOPPING] = "stopping",
    [RESTORE_SAVING] = "saving",
    [RESTORE_PINNING] = "pinning",
    [RESTORE_COPYING] = "copying",
    [RESTORE_STUCK] = "stuck",
    [RESTORE_STARTING] = "starting",
    NULL,
};
