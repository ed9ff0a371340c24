/* Reading the events, volume claims and logs that explain a pod. */
#include "workers/pool/instance/obstacle_search.h"

#include <math.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/obstacles/install_obstacle.h"
#include "lib/model/instance/obstacles/pod_obstacle.h"
#include "lib/model/instance/obstacles/volume_obstacle.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/parts/server.h"
#include "lib/model/instance/placement.h"
#include "workers/pool/refusal.h"

#define CONTAINER "nextcloud"
#define FIRST_POLL 3.0
#define SLOW_POLL 30.0
#define RECOVERY_SECONDS 30.0

enum { INSTALL_LOG_LINES = 100 }; /* one try, with its traces */

/* Whether the object is old enough to ask about. The older it is, the later the next look. */
static bool is_due(struct instance_run *run, json_object *object)
{
    double age = difftime(time(NULL), object_created(object));

    job_again_after(run->job, fmin(fmax(age / 4, FIRST_POLL), SLOW_POLL));
    return age >= FIRST_POLL;
}

static enum class_presence look_for_class(struct job *job, const char *name)
{
    json_object *class;

    if (!*text_or(name, "") ||
        !store_read(job, KIND_STORAGE_CLASS, (struct address){.name = name}, LIVE, &class))
        return CLASS_UNKNOWN;
    return class ? CLASS_EXISTS : CLASS_MISSING;
}

static struct obstacle search_volume_claim(struct instance_run *run, const struct part *part)
{
    struct job *job = run->job;
    struct address address = part_address(run->arena, run->instance, part->name);
    json_object *claim = store_cached(job, part->kind, address);

    if (!claim || placement_volume_is_bound(claim) ||
        !store_read(job, part->kind, address, LIVE_FULL, &claim) || !claim ||
        placement_volume_is_bound(claim) || object_is_terminating(claim))
        return (struct obstacle){0};
    struct volume_obstacle_facts facts = {
        .claim = claim,
        .events = store_list_events(job, claim, NULL),
        .class = look_for_class(job, json_text(claim, "spec.storageClassName")),
        .effective = run->effective,
        .now = time(NULL),
    };
    return volume_obstacle_of_claim(run->arena, &facts);
}

static struct obstacle search_volumes(struct instance_run *run, json_object *pod)
{
    struct obstacle found = {0};

    parts_each (part)
        if (part->role == ROLE_VOLUME && !found.reason)
            found = search_volume_claim(run, part);
    return obstacle_or(found, volume_obstacle_of_pod(run->arena, pod, time(NULL)));
}

static json_object *nextcloud_container(json_object *pod)
{
    return json_find(json_at(pod, "status.containerStatuses"), "name", CONTAINER);
}

static bool has_database_server(const struct instance_run *run)
{
    return text_is_among(json_text(run->effective, "database.type"), TEXTS("postgresql", "mysql"));
}

static struct obstacle search_pod(struct instance_run *run, json_object *pod, bool is_explained)
{
    bool is_installing = !run->installed && has_database_server(run) &&
                         json_at(nextcloud_container(pod), "state.running");

    /* The scheduler knows only that a volume is missing, and its claim knows why. */
    if (!json_text(pod, "spec.nodeName") && is_due(run, pod))
        return search_volumes(run, pod);
    if (!is_explained && pod_obstacle_needs_events(pod) && is_due(run, pod))
        return pod_obstacle_in_events(run->arena, pod, store_list_events(run->job, pod, NULL));
    if (!is_explained && is_installing && is_due(run, pod))
        return install_obstacle_in_log(
            store_read_log(run->job, pod, CONTAINER, INSTALL_LOG_LINES, LOG_OF_THIS_RUN));
    return (struct obstacle){0};
}

static struct obstacle search_servers(struct instance_run *run)
{
    parts_each (part) {
        if (part->role != ROLE_SERVER)
            continue;
        json_object *server =
            store_cached(run->job, part->kind, part_address(run->arena, run->instance, part->name));
        if (json_integer(server, "spec.replicas", 0) == 0 ||
            store_cached(run->job, KIND_POD, server_pod_address(run->arena, server)))
            continue;
        struct obstacle refusal = refusal_find(
            run->job, server, text_format(run->arena, "the pod of %s", object_name(server)));
        job_again_after(run->job, refusal.reason ? SLOW_POLL : FIRST_POLL);
        if (refusal.reason)
            return refusal;
    }
    return (struct obstacle){0};
}

/* A crash stands while the kubelet tries again, but not once every container has stayed up. */
static void forget_old_crash(struct instance_run *run, struct rollout *rollout)
{
    enum reason reason = rollout->obstacle.reason;
    bool has_recovered = true;

    if (reason != REASON_POD_FAILING && reason != REASON_OUT_OF_MEMORY)
        return;
    json_each (pod, rollout->unready) {
        time_t since = pod_obstacle_running_since(pod);
        double left = RECOVERY_SECONDS - difftime(time(NULL), since);
        if (since && left > 0)
            job_again_after(run->job, left);
        has_recovered &= since && left <= 0;
    }
    if (has_recovered) {
        rollout->obstacle = (struct obstacle){0};
        rollout->cannot_start = NULL;
    }
}

void obstacle_search(struct instance_run *run, struct rollout *rollout)
{
    struct obstacle found = {0};

    forget_old_crash(run, rollout);
    if (rollout->obstacle.is_lasting)
        return;
    json_each (pod, rollout->unready)
        if (!found.reason)
            found = search_pod(run, pod, rollout->obstacle.reason);
    rollout->obstacle = obstacle_or(found, rollout->obstacle);
    if (!rollout->obstacle.reason)
        rollout->obstacle = obstacle_or(search_servers(run), run->refusal);
}

struct verdict obstacle_search_explain_install(struct instance_run *run,
                                               const struct rollout *rollout,
                                               struct verdict verdict)
{
    json_object *container = nextcloud_container(rollout->pod);
    const char *log = NULL;

    if (verdict.reason != REASON_INSTALL_INTERRUPTED || !json_at(container, "lastState.terminated"))
        return verdict;
    if (has_database_server(run))
        log = store_read_log(run->job, rollout->pod, CONTAINER, INSTALL_LOG_LINES, LOG_OF_LAST_RUN);
    const char *cause = install_obstacle_explain_end(container, log);
    if (cause)
        verdict.message = text_format(run->arena, "%s: %s", cause, verdict.message);
    return verdict;
}
