/* helm-worker: everything that runs helm. */
#include "workers/helm/application/application_job.h"
#include "workers/helm/application/definition_job.h"
#include "workers/helm/instance/instance_release.h"

int main(int count, char **arguments)
{
    static job_function *const functions[JOB_KIND_COUNT] = {
        [JOB_RELEASE] = instance_release_job,
        [JOB_APPLICATION] = application_job,
        [JOB_DEFINITION] = definition_job,
    };

    return job_main(count, arguments, functions);
}
