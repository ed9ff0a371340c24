/* Which backup a restore means, and what a person should know before they agree to it. */
#pragma once

#include "contrib/kubectl-nextcloud/screen.h"

/*
 * An entry of the subject's status.backups.snapshots, or NULL. `given` is an id, "latest" or NULL,
 * which means the same. Refuses a backup that cannot be restored.
 */
json_object *restore_notice_choose(struct arena *arena, json_object *subject, const char *given,
                                   struct error *error);

void restore_notice_show(struct screen *screen, json_object *subject, json_object *snapshot,
                         bool has_safety_backup, time_t now);
