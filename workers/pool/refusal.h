/* Why a StatefulSet or a Job has no pod. Only its events say so, and no watch wakes a job for
 * those. */
#pragma once

#include "workers/job.h"

/*
 * For a `controller` that lacks its pod: a sentence about `whose`, if admission or a quota has
 * refused that. It only explains, so a failure to find out is NULL too, and leaves the job's error.
 */
const char *refusal_find(struct job *job, json_object *controller, const char *whose);

/* The same for a Job, unless `pods` have its pod. */
const char *refusal_of_job(struct job *job, json_object *batch_job, json_object *pods);
