/* How a tenant's backups stand, for list, status, backups and doctor. */
#pragma once

#include "contrib/kubectl-nextcloud/table.h"

enum backup_verdict {
    VERDICT_FAILING,
    VERDICT_OVERDUE, /* by the rule of the alert NextcloudBackupTooOld */
    VERDICT_OFF,
    VERDICT_NONE_YET,
    VERDICT_CURRENT,
};

/* {failing, reason, message, since, lastSuccessAt, nextAt}, or NULL while backups are off. */
json_object *last_backup_summarize(struct arena *arena, json_object *subject);

/* The rest take that. The cell has the age and at most a word; the explanation is a line. */
enum backup_verdict last_backup_judge(json_object *backups, time_t now);
struct cell last_backup_cell(struct arena *arena, json_object *backups, time_t now);
const char *last_backup_explain(struct arena *arena, json_object *backups, time_t now);
