/* Looking for the room that cron needs. */
#include "workers/pool/instance/admission_watch.h"

#include "lib/base/text.h"
#include "lib/model/instance/pods/pod_resources.h"
#include "workers/status.h"

#define SLOW_POLL 30.0

static const char *find_shortage_for_cron(struct instance_run *run)
{
    struct job *job = run->job;
    struct error before = job->error;
    json_object *cron = json_at(run->release.content.values, "cronjob");
    json_object *quotas = store_list(job, KIND_QUOTA, object_namespace(run->instance), "");

    job->error = before;
    json_each (quota, json_flag(cron, "enabled", false) ? quotas : NULL) {
        const char *key = pod_resources_find_shortage(json_at(cron, "cronjob.resources"), quota);
        if (key)
            return text_format(run->arena,
                               "the ResourceQuota %s has too little %s left for cron's pod, "
                               "without which no background job runs; raise it",
                               object_name(quota), key);
    }
    return NULL;
}

/* Cron's pods are not watched. So it looks as each pod of Nextcloud's comes, and while it is bad.
 */
static void report_room_for_cron(struct instance_run *run, const struct rollout *rollout)
{
    bool is_due =
        object_condition(run->instance, "CronHealthy") || (rollout->pod && !rollout->pod_checked);

    if (!is_due || !rollout->complete || !run->release.content.values)
        return;
    const char *shortage = find_shortage_for_cron(run);
    status_set_condition(run->job, run->status, "CronHealthy", shortage ? "False" : NULL,
                         REASON_QUOTA_TOO_SMALL, shortage);
    if (shortage)
        job_again_after(run->job, SLOW_POLL);
}

void admission_watch(struct instance_run *run, struct rollout *rollout)
{
    report_room_for_cron(run, rollout);
}
