/* The grace period of a retained instance, at whose end its data is erased. */
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/model/binding.h"
#include "lib/model/names.h"
#include "workers/pool/fleet.h"
#include "workers/pool/instance.h"

static bool has_expired(struct job *job)
{
    time_t deadline;

    if (!instance_is_retained(job->object) ||
        !timestamp_parse(object_annotation(job->object, ANNOTATION_DELETE_AFTER), &deadline))
        return false;
    double left = difftime(deadline, time(NULL));
    if (left > 0)
        job_again_after(job, left);
    return left <= 0;
}

bool grace_erase_if_over(struct pass *pass, bool *erased_r)
{
    struct job *job = pass->job;
    bool uninstalling, genuine;

    if (!has_expired(job))
        return true;
    if (!store_reload(job) || !fleet_is_uninstalling(job, &uninstalling) ||
        !fleet_is_genuine(job, job->object, &genuine))
        return false;
    if (uninstalling || !genuine || !has_expired(job))
        return true;
    log_info("its grace period is over; deleting it and its data");
    *erased_r = fleet_erase(job, job->object);
    return *erased_r;
}
