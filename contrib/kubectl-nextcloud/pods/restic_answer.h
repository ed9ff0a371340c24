/*
 * What a line of conf/bucket/restic.sh says of one repository. Each function gives {error: TEXT}
 * for one that cannot be read.
 */
#pragma once

#include "contrib/kubectl-nextcloud/pods/bucket.h"

/* {snapshots}, as in status.backups; NULL if the folder holds no repository. */
json_object *restic_answer_snapshots(struct arena *arena, const struct bucket *bucket,
                                     json_object *answer);

/* {kit}, as in recovery_kit.h. */
json_object *restic_answer_kit(struct arena *arena, const struct bucket *bucket,
                               json_object *answer);

bool restic_answer_is_late(json_object *answer);
