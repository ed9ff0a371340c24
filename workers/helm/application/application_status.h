/* An installation's status. Its conditions are a map, so workers/status.h does not serve. */
#pragma once

#include "workers/helm/application/application_run.h"

json_object *application_status_draft(struct job *job);
void application_status_set_condition(struct application_run *run, const char *type,
                                      const char *state, enum reason reason, const char *message);

/* `described` is NULL if there is no release. */
void application_status_set_release(struct application_run *run, json_object *described);

/* Writes the draft if it differs. On success it leaves the job's error as it was. */
bool application_status_publish(struct application_run *run);
