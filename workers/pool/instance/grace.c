/* Ending or extending a grace period. */
#include "workers/pool/instance/grace.h"

#include "lib/base/log.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/reclaim.h"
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
static bool observe(struct job *job, struct grace_facts *facts_r)
{
    if (!store_reload(job))
        return false;
    *facts_r = (struct grace_facts){.instance = job->object};
    if (!uninstall_is_under_way(job, &facts_r->uninstalling) ||
        !namespaces_read_marks(job, job->object, &facts_r->namespace))
        return false;

    struct address served = key_split(job->arena, object_annotation(job->object, ANNOTATION_CLAIM));
    return facts_r->uninstalling || !served.namespace ||
           store_visit_listed(job, KIND_CLAIM, served.namespace, "", note_waiting_claim,
                              &facts_r->awaited);
}

static bool extend(struct job *job)
{
    if (!lifecycle_retain_for_grace(job, &job->object))
        return false;
    status_announce(
        job, "Normal", REASON_GRACE_EXTENDED,
        text_format(
            job->arena,
            "it is suspended, on offer, or a Nextcloud waits for it, so it is kept until %s",
            object_annotation(job->object, ANNOTATION_DELETE_AFTER)));
    return true;
}

bool grace_erase_if_over(struct job *job, bool *erased_r)
{
    struct grace_facts facts;

    if (!has_expired(job))
        return true;
    if (!observe(job, &facts))
        return false;
    /* Asked again for the timer, since the live instance may have a later deadline. */
    enum grace grace = has_expired(job) ? reclaim_after_grace(&facts, time(NULL)) : GRACE_KEEP;
    if (grace != GRACE_ERASE)
        return grace == GRACE_KEEP || extend(job);
    log_info("its grace period is over; deleting it and its data");
    *erased_r = lifecycle_erase(job, job->object);
    return *erased_r;
}
