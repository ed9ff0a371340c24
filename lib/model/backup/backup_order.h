/* All that the Job of one task is built from. Nothing here is owned. */
#pragma once

#include "lib/model/instance/record.h"

/* Where an instance's repository lies, and what opens it. */
struct repository {
    const char *endpoint; /* with its scheme and without a path, or NULL for Amazon's */
    const char *region;   /* or NULL */
    const char *bucket, *path;
    const char *access_key, *secret_key;
    const char *password;          /* derived for this path; never the passphrase */
    const char *previous_password; /* the same for the previous passphrase, or NULL */
    const char *kit_key;           /* see recovery_kit.h; it never reaches the Job */
    const char *certificate;       /* of an authority to trust as well, or NULL */
};

struct backup_order {
    const struct backup_task *task;
    json_object *instance;
    json_object *values;         /* of its release, which has the image, volumes and scheduling */
    const struct record *record; /* for its placement, its servers' images, and `done` */
    json_object *images;         /* nextcloud.images of the configuration */
    bool has_pods;               /* Nextcloud runs, and may hold a ReadWriteOnce volume */

    /* NULL for an import, and for a backup on the instance's own volume, without users' files. */
    const struct repository *repository;

    /*
     * Of a backup. One for an upgrade leaves the pause on if it succeeds, and has no `max_pause`.
     * One for a restore saves what is left even if the files or the database are lost.
     */
    const char *version; /* a restore has it too if the image is the user's, which must have it */
    long max_pause;      /* in seconds */
    const char *kit;     /* sealed, or NULL */

    const struct restore *restore; /* of a restore */
    json_object *forgotten;        /* of tidying: the ids of the backups that are to go */
};
