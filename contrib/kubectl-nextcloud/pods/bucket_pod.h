/*
 * A helper pod that runs rclone and restic. It starts without any keys. Each call sends those of
 * its bucket by stdin, so one pod serves several buckets.
 *
 * A failure leaves its cause in the session's error. A wrong key, bucket or port fails in seconds.
 */
#pragma once

#include "contrib/kubectl-nextcloud/pods/bucket.h"

struct bucket_pod;

/* It is in the session's arena. Whoever has started one stops it, which keeps the session's error.
 */
struct bucket_pod *bucket_pod_start(struct session *session, const char *namespace);
void bucket_pod_stop(struct bucket_pod *pod);

/*
 * Runs rclone, and gives what it has printed. The remote "bucket:" is the bucket's server, so a
 * folder is "bucket:NAME/FOLDER/". More than 4 MiB of output is a failure.
 */
const char *bucket_pod_rclone(struct bucket_pod *pod, const struct bucket *bucket,
                              const char *const *arguments, double timeout);

/* The paths NAMESPACE/NAME-ID of the repositories of one namespace, or of all if that is NULL. */
json_object *bucket_pod_list_repositories(struct bucket_pod *pod, const struct bucket *bucket,
                                          const char *namespace);

/*
 * These two only read, and take no lock. Each gives an object by path, in which a repository that
 * cannot be read is {error: TEXT}.
 */

/* {snapshots}, as in status.backups. A folder that holds no repository has none. */
json_object *bucket_pod_read_snapshots(struct bucket_pod *pod, const struct bucket *bucket,
                                       json_object *paths);

/* {kit}, as in recovery_kit.h. `wanted` has a snapshot's id for each path. */
json_object *bucket_pod_read_kits(struct bucket_pod *pod, const struct bucket *bucket,
                                  json_object *wanted);
