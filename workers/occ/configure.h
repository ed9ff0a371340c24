/* The configure job: makes Nextcloud itself what status.desired.configuration says. */
#pragma once

#include "workers/occ/occ.h"

job_function configure_job;

/* One run of it, as its steps share it. */
struct configuration {
    struct job *job;
    struct occ occ;
    json_object *record;
    json_object *setup;   /* what is wanted, from the record */
    json_object *applied; /* what has been done; configuration_save() writes it to the record */
};

bool configuration_save(struct configuration *configuration);

/* One of the instance's own Secrets, which must exist. */
json_object *configuration_secret(struct configuration *configuration, const char *name);

/* The first login of the admin that the install made. */
bool admin_warm_up(struct configuration *configuration);

/* Sets the admin's login, only if its Secret has changed since the last time. */
bool admin_apply(struct configuration *configuration);

/* App settings, then system settings and mail together with the host, which thus opens last. */
bool settings_apply(struct configuration *configuration);
