/* Looking for refused pods, and for the room that cron needs. */
#include "workers/pool/instance/admission_watch.h"

#include "lib/base/text.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/parts/server.h"
#include "lib/model/instance/pods/pod_resources.h"
#include "workers/pool/refusal.h"
#include "workers/status.h"

#define FIRST_POLL 3.0
#define SLOW_POLL 30.0

static const char *find_refused_server(struct instance_run *run)
{
    parts_each (part) {
        if (part->role != ROLE_SERVER)
            continue;
        json_object *server =
            store_cached(run->job, part->kind, part_address(run->arena, run->instance, part->name));
        if (json_integer(server, "spec.replicas", 0) == 0 ||
            store_cached(run->job, KIND_POD, server_pod_address(run->arena, server)))
            continue;
        const char *refusal = refusal_find(
            run->job, server, text_format(run->arena, "the pod of %s", object_name(server)));
        job_again_after(run->job, refusal ? SLOW_POLL : FIRST_POLL);
        if (refusal)
            return refusal;
    }
    return NULL;
}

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
    if (!rollout->trouble)
        rollout->trouble = text_or(find_refused_server(run), run->refusal);
    report_room_for_cron(run, rollout);
}
