/*
 * Helper pods that run rclone and restic. Each starts when it is first needed, and without any
 * keys. A call sends those of its bucket by stdin, so one pod serves several buckets.
 *
 * A failure leaves its cause in the session's error. A wrong key, bucket or port fails in seconds.
 */
#pragma once

#include "contrib/kubectl-nextcloud/pods/bucket.h"

struct bucket_pod;

/* Whoever has started one stops it, which keeps the session's error. All results are the session's.
 */
struct bucket_pod *bucket_pod_start(struct session *session, const char *namespace);
void bucket_pod_stop(struct bucket_pod *pod);

/*
 * Runs rclone to its end, and gives what it has printed; NULL unless it exits with 0. The remote
 * "bucket:" is the bucket's server, so a folder is "bucket:NAME/FOLDER/". It makes one try, unless
 * the arguments have --retries.
 */
const char *bucket_pod_rclone(struct bucket_pod *pod, const struct bucket *bucket,
                              const char *const *arguments);

/* The paths NAMESPACE/NAME-ID of the repositories of one namespace, or of all if that is NULL. */
json_object *bucket_pod_list_repositories(struct bucket_pod *pod, const struct bucket *bucket,
                                          const char *namespace);

/*
 * These two need the passphrase, only read, and take no lock. Each gives an object by path, with
 * values as in restic_answer.h.
 */
json_object *bucket_pod_read_snapshots(struct bucket_pod *pod, const struct bucket *bucket,
                                       json_object *paths);

/* `wanted` has a snapshot's id for each path. */
json_object *bucket_pod_read_kits(struct bucket_pod *pod, const struct bucket *bucket,
                                  json_object *wanted);
