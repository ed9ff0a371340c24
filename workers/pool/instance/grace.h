/* The grace period of a retained instance, at whose end its data is erased unless it is wanted. */
#pragma once

#include "workers/job.h"

bool grace_erase_if_over(struct job *job, bool *erased_r);
