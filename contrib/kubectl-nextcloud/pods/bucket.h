/* An S3 bucket as the plugin knows it: where it is, what opens it, and how backups lie in it. */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

/* Nothing here is owned. */
struct bucket {
    const char *name;
    const char *endpoint; /* with its scheme and without a path, or NULL for Amazon's */
    const char *region;   /* or NULL */
    const char *access_key, *secret_key;
    const char *certificate;                      /* of an authority to trust as well, or NULL */
    const char *passphrase, *previous_passphrase; /* each may be NULL; no pod gets either */
    json_object *secret;                          /* which the keys are from */
};

/*
 * `place` is {bucket, endpoint, region}, as the flags, spec.backups.data and status.desiredBackups
 * have them. `secret` needs accessKey and secretKey.
 */
bool bucket_read(struct arena *arena, json_object *place, json_object *secret,
                 struct bucket *bucket_r, struct error *error);

/* From --bucket, --endpoint, --region and --secret, whose default namespace is the operator's. */
bool bucket_from_flags(struct session *session, struct bucket *bucket_r);

/* The owner that a path NAMESPACE/NAME-ID names. It has no name if the path is no repository's. */
struct address bucket_repository_owner(struct arena *arena, const char *path);

/* Fails with what the last words of rclone mean, and the cure. */
bool bucket_explain(const struct bucket *bucket, const char *words, struct error *error);
