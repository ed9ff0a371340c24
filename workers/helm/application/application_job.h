/* The application job: the source, the release and the status of one ApplicationInstallation. */
#pragma once

#include "workers/job.h"

job_function application_job;
