/* occ-exec-worker: everything that runs in a Nextcloud pod. */
#include "workers/occ/command.h"
#include "workers/occ/configure.h"

int main(void)
{
    return worker_main((job_function *const[JOB_KIND_COUNT]){
        [JOB_CONFIGURE] = configure_job,
        [JOB_COMMAND] = command_job,
    });
}
