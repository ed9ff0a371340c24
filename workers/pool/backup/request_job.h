/* The job of a NextcloudBackup or NextcloudRestore. Its instance's backup job does the work. */
#pragma once

#include "workers/job.h"

job_function request_job;
