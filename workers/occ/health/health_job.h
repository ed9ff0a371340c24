/* The health job: looks whether users can work, and counts what they have stored. */
#pragma once

#include "workers/job.h"

job_function health_job;
