/* What admission and quotas refuse. No watch wakes a job when they would let it pass. */
#pragma once

#include "lib/model/instance/obstacles/obstacle.h"
#include "workers/job.h"

/*
 * For a `controller` that lacks its pod `whose`, if admission or a quota has refused that. It only
 * explains, so a failure to find out is no obstacle either, and leaves the job's error.
 */
struct obstacle refusal_find(struct job *job, json_object *controller, const char *whose);

/* The same for a Job, unless `pods` have its pod. */
struct obstacle refusal_of_job(struct job *job, json_object *batch_job, json_object *pods);

/* Makes a refusal of the job's failure, if that is a quota's, and asks for another try. */
void refusal_recognise_quota(struct job *job);
