/* The end of an instance. It needs no Secret, profile or new object, and all is read live. */
#pragma once

#include "workers/job.h"

/* Sets `blocked_r` if the instance is to live on for its claim. */
bool teardown_run(struct job *job, bool *blocked_r);
