/* Where the chart's values put an instance's data, as far as a backup or a restore must know. */
#pragma once

#include "lib/base/json.h"

/* One folder that the chart mounts. */
struct source_folder {
    const char *volume; /* among `volumes` */
    const char *sub_path;
};

/* All of it is in the arena, or borrowed from the values. */
struct backup_source {
    json_object *volumes; /* as a pod lists them */
    struct source_folder html, config, custom_apps, themes, data;
    struct source_folder home; /* /var/www, of which a backup has nothing */
    long user, group;          /* that Nextcloud runs as, and so own its files; never root */
    json_object *fs_group;     /* of its pod, or NULL */

    const char *database;     /* sqlite, postgresql or mysql */
    const char *sqlite_file;  /* in the data folder, or NULL */
    const char *login_secret; /* ours, or NULL if only config.php has the login */
    bool is_managed;
    json_object *tls_variables; /* ours for the database; see server_values.h */
    json_object *authorities;   /* the volumes with those of the database and Redis */

    const char *objects_secret; /* NULL unless the files are in the bucket of spec.s3 */

    const char *redis;            /* managed, external or NULL */
    json_object *redis_variables; /* those of Nextcloud's pod that come from a Secret */
};

/* Of the data folder in Nextcloud's pod, without a slash at its end. */
const char *backup_source_data_path(struct arena *arena, json_object *values);

struct backup_source backup_source_read(struct arena *arena, const char *instance,
                                        json_object *values);
