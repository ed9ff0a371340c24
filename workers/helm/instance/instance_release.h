/* The release job: makes an instance's Helm release what status.desired.release says. */
#pragma once

#include "workers/job.h"

job_function instance_release_job;
