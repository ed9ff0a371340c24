/* Ending or extending a grace period. */
#include "workers/pool/instance/grace.h"

#include "lib/base/log.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "workers/pool/lifecycle.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/uninstall.h"
#include "workers/status.h"

static bool has_expired(struct job *job)
{
    time_t deadline;

    if (!instance_grace_ends(job->object, &deadline))
        return false;
    double left = difftime(deadline, time(NULL));
    if (left > 0)
        job_again_after(job, left);
    return left <= 0;
}

static bool note_waiting_claim(struct job *job, json_object *claim, void *awaited)
{
    *(bool *)awaited |= binding_is_awaited(job->object, claim);
    return true;
}

/* Live, since the cache may not show a claim that was made a moment ago. */
static bool is_wanted(struct job *job, bool *wanted_r)
{
    struct address served = key_split(job->arena, object_annotation(job->object, ANNOTATION_CLAIM));

    *wanted_r = !instance_is_due_to_be_erased(job->object);
    return *wanted_r || !served.namespace ||
           store_visit_listed(job, KIND_CLAIM, served.namespace, "", note_waiting_claim, wanted_r);
}

/* A new period, so that the end of an offer or of a claim is not at once the end of the data. */
static bool extend(struct job *job)
{
    if (!lifecycle_retain_for_grace(job, &job->object))
        return false;
    status_announce(
        job, "Normal", REASON_GRACE_EXTENDED,
        text_format(job->arena,
                    "it is on offer or a Nextcloud waits for it, so it is kept until %s",
                    object_annotation(job->object, ANNOTATION_DELETE_AFTER)));
    return true;
}

bool grace_erase_if_over(struct job *job, bool *erased_r)
{
    bool uninstalling, genuine, wanted;

    if (!has_expired(job))
        return true;
    if (!store_reload(job) || !uninstall_is_under_way(job, &uninstalling) ||
        !namespaces_vouch_for(job, job->object, &genuine))
        return false;
    if (uninstalling || !genuine || !has_expired(job))
        return true;
    if (!is_wanted(job, &wanted))
        return false;
    if (wanted)
        return extend(job);
    log_info("its grace period is over; deleting it and its data");
    *erased_r = lifecycle_erase(job, job->object);
    return *erased_r;
}
