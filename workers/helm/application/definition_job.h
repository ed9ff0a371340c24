/* The definition job: says so when an ApplicationDefinition asks for what we do not do. */
#pragma once

#include "workers/job.h"

job_function definition_job;
