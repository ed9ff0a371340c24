/*
 * An instance's backup settings. The instance job resolves spec.backups.data, and publishes the
 * result as status.desiredBackups. That is where the backup job takes it from, since whoever can
 * write the record could name another's Secret or repository.
 */
#pragma once

#include "lib/model/backup/backup_order.h"
#include "lib/model/backup/snapshots.h"

enum { BACKUP_REPOSITORY_ID_LENGTH = 12 };

/* Whether the spec has backups, and the instance somebody to keep them for. */
bool backup_settings_are_wanted(json_object *instance, json_object *effective);

/*
 * The path of its repository: `recorded`, unless that is NULL or somebody else's. `owner` is
 * its Nextcloud, or else the instance.
 */
const char *backup_settings_choose_path(struct arena *arena, json_object *owner,
                                        const char *recorded, const char *random);

struct backup_sources {
    json_object *effective;
    const char *path;
    const char *secret;   /* its key; NULL if the instance may not read the one that is named */
    const char *revision; /* of that Secret; NULL if it is absent */
};

/* For status.desiredBackups. */
json_object *backup_settings_publish(struct arena *arena, const struct backup_sources *sources);

struct backup_settings {
    bool enabled; /* all else is empty without it */
    const char *path, *bucket, *endpoint, *region, *secret;
    const char *fault;  /* what is wrong with the spec, so that no repository can be opened */
    const char *digest; /* of all that says which repository it is, and what opens it */
    const char *schedule;
    struct keep keep;
    long max_pause;
    bool has_own_tag; /* so that the pin does not say which version runs */
};

/* With its scheme and without a path; NULL for NULL. */
const char *backup_settings_endpoint(struct arena *arena, const char *endpoint);

/* The passphrase under that key of the Secret, or "". */
const char *backup_settings_passphrase(struct arena *arena, json_object *secret, const char *key);

/* Of the repository at `path`; NULL if the passphrase is empty. */
const char *backup_settings_password(struct arena *arena, const char *passphrase, const char *path);

/* Of what backup_settings_publish() has made, which may be NULL. */
struct backup_settings backup_settings_parse(struct arena *arena, json_object *published);

/* Those for the instance's own backups. */
struct backup_settings backup_settings_read(struct arena *arena, json_object *instance);

/* When the first scheduled backup after `after` is due. Refuses a bad schedule. */
bool backup_settings_next(const struct backup_settings *settings, time_t after, time_t *next_r,
                          struct error *error);

/* `secret` is the one that the settings name, whole, or NULL. Any failure is a refusal. */
bool backup_settings_unlock(struct arena *arena, const struct backup_settings *settings,
                            json_object *secret, struct repository *repository_r,
                            struct error *error);
