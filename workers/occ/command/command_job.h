/* The command job: runs one NextcloudCommand at most once, and deletes it when its time is up. */
#pragma once

#include "workers/job.h"

job_function command_job;
