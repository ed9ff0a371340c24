/*
 * What the objects share that ask for something to be done once to an instance: a
 * NextcloudCommand, a NextcloudBackup and a NextcloudRestore. Each is the job's subject.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "workers/store.h"

struct one_shot_target {
    json_object *named;    /* the instance or the Nextcloud, or NULL if there is none */
    json_object *instance; /* NULL while there is none */
};

/* Always in the subject's own namespace: whoever may make one there has full control. */
bool one_shot_find_target(struct job *job, enum freshness freshness,
                          struct one_shot_target *target_r);

/* Whether its status names this very instance. Both may be absent. */
bool one_shot_knows(json_object *subject, json_object *instance);

/* Each edits a draft of the status. */
void one_shot_set_instance(struct job *job, json_object *status, json_object *instance);
void one_shot_set_phase(struct job *job, json_object *status, struct verdict verdict);

/* Whether spec.ttlSecondsAfterFinished has run out. If it is still running, the job comes back. */
bool one_shot_has_expired(struct job *job);
