/* The configure job: makes Nextcloud itself what status.desired says, and keeps an eye on it. */
#pragma once

#include "workers/job.h"

job_function configure_job;
