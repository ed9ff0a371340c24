/* The claim job: binds a Nextcloud to an instance; spec down, status and login up. */
#pragma once

#include "workers/job.h"

job_function claim_job;
