/* occ-exec-worker: everything that runs in a Nextcloud pod. */
#include "workers/occ/command/command_job.h"
#include "workers/occ/configure/configure_job.h"
#include "workers/occ/health/health_job.h"

int main(int count, char **arguments)
{
    static job_function *const functions[JOB_KIND_COUNT] = {
        [JOB_CONFIGURE] = configure_job,
        [JOB_HEALTH] = health_job,
        [JOB_COMMAND] = command_job,
    };

    return job_main(count, arguments, functions);
}
