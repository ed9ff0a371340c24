/* The configure job: makes Nextcloud itself what status.desired says, and keeps an eye on it. */
#pragma once

#include "lib/model/instance/occ_steps/configure_plan.h"
#include "workers/occ/exec/occ.h"

job_function configure_job;

/* One run of it, as its steps share it. */
struct configuration {
    struct job *job;
    struct occ occ;
    struct agenda agenda;
    json_object *status; /* the draft */
    json_object *record;
    json_object *setup;      /* what is wanted, from the record */
    json_object *applied;    /* what has been done; configuration_save() writes it to the record */
    json_object *state;      /* what `occ status` said, if it has been asked */
    json_object *app_errors; /* what occ said to each app that this run has switched */
};

bool configuration_save(struct configuration *configuration);
bool configuration_read_state(struct configuration *configuration);
bool configuration_is_upgrading(const struct configuration *configuration);

/* One of the instance's own Secrets, which must exist. */
json_object *configuration_secret(struct configuration *configuration, const char *name);

/* The single value of the Secret that the setup describes at `path`; NULL if it has none there. */
bool configuration_secret_value(struct configuration *configuration, const char *path,
                                const char **value_r);

/* admin.c. The login is set only if its Secret has changed since the last time. */
bool admin_warm_up(struct configuration *configuration);
bool admin_apply(struct configuration *configuration);

/* settings.c: app settings, then system settings and mail with the host, which thus opens last. */
bool settings_apply(struct configuration *configuration);

/* apps.c. An app that fails is reported, and fails none of these. */
json_object *apps_wanted(struct configuration *configuration);
json_object *apps_list(struct configuration *configuration);
json_object *apps_enforce(struct configuration *configuration); /* returns occ's list afterwards */
void apps_report(struct configuration *configuration, json_object *listed);
bool apps_apply(struct configuration *configuration);
void apps_check(struct configuration *configuration, bool repair);
void apps_retry_later(struct configuration *configuration);

/*
 * oidc.c. `listed` is occ's list of apps. A provider that cannot be set is only reported; it fails
 * if one that has left the spec may still be there.
 */
bool oidc_apply(struct configuration *configuration, json_object *listed);

/* upgrade.c. Keeps the missing apps in the note of upgrade_prepare() up to date. */
void upgrade_note_apps(struct configuration *configuration, json_object *listed);

/* These need `state`. */
bool upgrade_prepare(struct configuration *configuration);
bool upgrade_complete_database(struct configuration *configuration);
bool upgrade_converge_apps(struct configuration *configuration);

/* maintenance.c. Maintenance mode is switched off only where the record says that it is ours. */
bool maintenance_leave_own_mode(struct configuration *configuration);
bool maintenance_run(struct configuration *configuration);
