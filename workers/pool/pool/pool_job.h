/* The pool job: keeps a pool's spares. It never touches an instance that has had a tenant. */
#pragma once

#include "workers/job.h"

job_function pool_job;
