/* The backup job: takes an instance's backups, keeps its repository, and carries out its restores.
 */
#pragma once

#include "workers/job.h"

job_function backup_job;
