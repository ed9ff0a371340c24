/* Restarting the managed servers for a release. */
#include "workers/helm/instance/server_update.h"

#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/server.h"
#include "workers/operation_lock.h"

static bool begin(struct job *job, struct record *record)
{
    long seconds = (long)config_seconds(job->config, "nextcloud.restarts.timeout");

    return operation_lock_take(job, record,
                               (struct operation){"a restart of its database or Redis",
                                                  HOLDER_RELEASE, time(NULL) + seconds});
}

/* The digest comes last, so that a run which is cut off comes here again. */
static bool give_pod(struct job *job, const char *name, json_object *pod, json_object **server)
{
    long replicas = json_integer(*server, "spec.replicas", 1);
    json_object *wanted = server_with_pod(job->arena, job->object, name, pod, replicas);
    json_object *edited = json_copy(job->arena, *server);
    bool was_ready = server_is_ready(*server);

    json_set(edited, "spec.template", pod);
    if (!store_update(job, KIND_STATEFUL_SET, server, edited))
        return false;
    /* A StatefulSet never replaces a pod that is not ready. Its volume claim is not its own. */
    if (replicas > 0 && !was_ready && server_has_older_pod(*server))
        return store_delete(job, KIND_STATEFUL_SET, *server) &&
               store_create(job, KIND_STATEFUL_SET, wanted, server) &&
               (*server || job_lost_race(job));
    edited = json_copy(job->arena, *server);
    object_set_annotation(edited, ANNOTATION_DIGEST, object_annotation(wanted, ANNOTATION_DIGEST));
    return store_update_own(job, KIND_STATEFUL_SET, server, edited);
}

bool server_update_run(struct job *job, struct record *record, bool were_stopped, bool *done_r)
{
    bool rolled_out = true;

    json_each_member (pod, record->release.servers) {
        json_object *server;
        if (!store_read(job, KIND_STATEFUL_SET, part_address(job->arena, job->object, pod.key),
                        LIVE_FULL, &server) ||
            !store_check_owner(job, KIND_STATEFUL_SET, server, object_name(job->object)))
            return false;
        if (server && !server_has_pod(job->arena, server, pod.value) &&
            !(begin(job, record) && give_pod(job, pod.key, pod.value, &server)))
            return false;
        rolled_out &= server_has_rolled_out(server) && (!were_stopped || server_is_ready(server));
    }
    *done_r = rolled_out || record->released.replicas == 0 ||
              !(were_stopped || operation_is_unfinished(&record->operation, HOLDER_RELEASE));
    return !*done_r || operation_lock_free(job, record, HOLDER_RELEASE);
}
