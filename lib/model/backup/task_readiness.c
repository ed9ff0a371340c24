/* What a task's Job has to wait for. */
#include "lib/model/backup/task_readiness.h"

#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/backup/restore.h"
#include "lib/model/instance/parts/server.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/release_plan.h"

#define PATIENCE_SECONDS 300.0

bool task_readiness_needs_stop(const struct backup_task *task)
{
    return task->kind == TASK_RESTORE || task->cause == CAUSE_RESTORE;
}

bool task_readiness_needs_servers(const struct record *record, time_t now)
{
    return record->task.kind == TASK_BACKUP ||
           (operation_is_unfinished(&record->operation, HOLDER_EXPORT) &&
            operation_blocks(&record->operation, NULL, now)) ||
           (restore_holds_instance(&record->restore) && record->restore.stage != RESTORE_STUCK);
}

bool task_readiness_is_in_the_way(const struct record *record, json_object *own_pod,
                                  json_object *pods)
{
    const char *own_node = json_text(own_pod, "spec.nodeName");

    if (record->task.kind != TASK_BACKUP || !own_node ||
        text_equal(json_text(json_member(record->placement, PLACE_ACCESS_MODE), ""),
                   "ReadWriteMany"))
        return false;
    json_each (pod, pods) {
        const char *node = json_text(pod, "spec.nodeName");
        if (text_equal(object_label(pod, LABEL_COMPONENT), "app") && !object_is_terminating(pod) &&
            node && !text_equal(node, own_node) &&
            text_equal(json_text(pod, "status.phase"), "Pending"))
            return true;
    }
    return false;
}

/* Whoever can write ConfigMaps in its namespace can write a record, and name any volume or image.
 */
static bool release_is_ours(const struct readiness_facts *facts)
{
    SCOPED_ARENA(arena);
    const char *digest = release_plan_digest(arena, &facts->record->release);

    return text_equal(digest, json_text(facts->instance, "status.desired.release")) ||
           text_equal(digest, object_annotation(facts->deployment, ANNOTATION_DIGEST));
}

/* A pod on a node that has died stays for ever. Only one that may still write is waited for so
 * long. */
static bool earlier_pod_is_in_the_way(const struct readiness_facts *facts)
{
    json_each (pod, facts->earlier_pods) {
        time_t deleted;
        if (task_readiness_needs_stop(&facts->record->task) ||
            !timestamp_parse(json_text(pod, "metadata.deletionTimestamp"), &deleted) ||
            difftime(facts->now, deleted) < PATIENCE_SECONDS)
            return true;
    }
    return false;
}

static bool is_usable(json_object *volume_claim)
{
    return volume_claim && !object_is_terminating(volume_claim);
}

static bool is_serving(json_object *server)
{
    return json_integer(server, "spec.replicas", 0) > 0 && server_is_ready(server);
}

static bool check_all_is_there(const struct readiness_facts *facts, struct error *error)
{
    const struct record *record = facts->record;
    const char *name = object_name(facts->instance);
    bool has_database =
        json_flag(json_member(record->placement, "spec.database.managed"), "", false);
    bool lacks_volume = placement_has_own_volume(record->placement) && !is_usable(facts->volume);

    if (!release_is_ours(facts))
        return fail(error,
                    "the ConfigMap %s-" PART_RECORD
                    " has a release that is not the instance's; see its condition Ready",
                    name);
    if (earlier_pod_is_in_the_way(facts))
        return fail(
            error,
            "the pod %s of an earlier Job does not end; if its node is gone, delete it by force",
            object_name(json_element(facts->earlier_pods, 0)));
    if (record->task.kind == TASK_LIST || record->task.kind == TASK_TIDY)
        return true;
    if (task_readiness_needs_stop(&record->task) && !facts->is_stopped)
        return fail(error,
                    "Nextcloud's pods do not stop; see whether something scales its Deployment");
    if (lacks_volume || (has_database && !is_usable(facts->database_volume)))
        return refuse(error, REASON_VOLUME_LOST, "the volume claim %s-%s is gone or being deleted",
                      name, lacks_volume ? PART_VOLUME : PART_POSTGRESQL);
    if (has_database && !is_serving(facts->database))
        return refuse(error, REASON_DATABASE_UNREACHABLE,
                      "its database %s-" PART_POSTGRESQL
                      " does not get ready; see its pod, and if its data is "
                      "damaged, delete its volume claim and restore",
                      name);
    return record->task.kind != TASK_RESTORE || !facts->redis || is_serving(facts->redis) ||
           fail(error, "its Redis %s-" PART_REDIS " does not get ready; see its pod", name);
}

bool task_readiness_check(const struct readiness_facts *facts, bool *is_ready_r,
                          struct error *error)
{
    const struct record *record = facts->record;

    *is_ready_r = check_all_is_there(facts, error);
    if (*is_ready_r)
        return true;
    bool is_final =
        error->reason == REASON_VOLUME_LOST && !restore_replaces_volumes(&record->restore);
    error->reason =
        reason_or(error->reason,
                  record->task.kind == TASK_RESTORE ? REASON_RESTORE_FAILED : REASON_BACKUP_FAILED);
    if (is_final || difftime(facts->now, record->task.started_at) >= PATIENCE_SECONDS)
        return false;
    *error = (struct error){0};
    return true;
}
