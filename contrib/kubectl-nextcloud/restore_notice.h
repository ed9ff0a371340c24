/* What a person should know before they agree to a restore. */
#pragma once

#include "contrib/kubectl-nextcloud/screen.h"

/* `snapshot` is an entry of the subject's status.backups.snapshots. */
void restore_notice_show(struct screen *screen, json_object *subject, json_object *snapshot,
                         bool has_safety_backup, time_t now);
