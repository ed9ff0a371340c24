/* The application job: the source, the release and the status of one ApplicationInstallation. */
#pragma once

#include "workers/helm/release.h"

job_function application_job;

/* The definition job: says so when an ApplicationDefinition asks for what we do not do. */
job_function definition_job;

/* One pass over an installation, as the job's files share it. */
struct pass {
    struct job *job;
    json_object *definition; /* NULL if there is none */
    json_object *status;     /* a draft */
    struct release release;
    struct history history;

    const char *archive;
    json_object *origin; /* what tells this chart from any other; no login is in it */
    const char *values;
    const char *unknown_fields; /* those of the deployed revision, if they count as a failure */
    bool helm_gave_up;          /* it ran to its end, and the release failed */
};

/* application_source.c: sets `archive` and `origin` from an entry of the definition's versions. */
bool pass_fetch_chart(struct pass *pass, json_object *version);

/* application_release.c. The first sets `values`, the next `unknown_fields`; all need `history`. */
bool pass_choose_values(struct pass *pass);
bool pass_install(struct pass *pass);
bool pass_uninstall(struct pass *pass);

/* application_status.c. Conditions are a map here, so status.h does not serve. */
json_object *pass_draft_status(struct job *job);
void pass_set_condition(struct pass *pass, const char *type, const char *state, const char *reason,
                        const char *message);
void pass_set_release(struct pass *pass, json_object *described); /* NULL for none */

/* Writes the draft if it differs. On success it leaves the job's error as it was. */
bool pass_publish(struct pass *pass);
