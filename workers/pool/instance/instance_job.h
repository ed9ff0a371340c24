/*
 * The instance job: decides what an instance should be, makes all of it that is not Helm's or
 * occ's, and publishes a digest for each of those two. A step that refuses ends the run before
 * anything that is running has changed.
 */
#pragma once

#include "workers/job.h"

job_function instance_job;
