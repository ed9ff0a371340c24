/* When the volume is tried as another user, how, and what else stands in the way. */
#include "lib/model/instance/pods/owner_change.h"

#include <sys/param.h>

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/backup/backup_source.h"
#include "lib/model/instance/parts/errand.h"
#include "lib/model/instance/pods/volume_folders.h"

#define USER_FIELD "spec.helm.values.nextcloud.podSecurityContext.runAsUser"

enum {
    DEADLINE_SECONDS = 900, /* most of it for pulling the image */
    RETRY_SECONDS = 600,
};

EMBED_FILE(volume_check_script, "conf/volume-check.sh");

static long new_user(const struct owner_change_facts *facts)
{
    return pod_owner_named_user(facts->values);
}

bool owner_change_needs_look(const struct owner_change_facts *facts)
{
    return facts->installed && json_integer(facts->values, "replicaCount", 1) > 0 &&
           new_user(facts) > 0 && new_user(facts) != facts->record->volume_user &&
           pod_owner_named_user(json_at(facts->effective, "helm.values")) < 0;
}

/* The field of something in helm.values that would run as the pod's user, and may need root. */
static const char *find_foreign_command(json_object *values)
{
    static const char *const lists[] = {"nextcloud.extraInitContainers",
                                        "nextcloud.extraSidecarContainers"};

    array_each (list, lists)
        json_each (container, json_at(values, *list))
            if (!json_at(container, "securityContext.runAsUser"))
                return *list;
    return json_count(json_at(values, "lifecycle.postStartCommand")) ? "lifecycle.postStartCommand"
                                                                     : NULL;
}

const char *owner_change_obstacle(struct arena *arena, const struct owner_change_facts *facts)
{
    const char *command = find_foreign_command(json_at(facts->effective, "helm.values"));
    long user = new_user(facts), assigned = pod_owner_assigned(facts->namespace).user;

    if (assigned && assigned != user)
        return text_format(arena,
                           "its files belong to user %ld, and its namespace assigns %ld; start a "
                           "new instance from a backup, or allow its pods any user but root and "
                           "set " USER_FIELD " to %ld",
                           user, assigned, user);
    if (command)
        return text_format(arena,
                           "spec.helm.values.%s may need root; set " USER_FIELD
                           " to %ld if it does not, or else to 0",
                           command, user);
    return NULL;
}

/* Only while there is one to be beside: a volume that one node alone can mount is on its node. */
static json_object *affinity_of(const struct owner_change_facts *facts)
{
    json_each (pod, facts->pods)
        if (text_equal(object_label(pod, LABEL_COMPONENT), "app") &&
            text_equal(json_text(pod, "status.phase"), "Running"))
            return json_at(facts->values, "cronjob.cronjob.affinity");
    return NULL;
}

json_object *owner_change_job(struct arena *arena, const struct owner_change_facts *facts)
{
    if (!json_flag(facts->values, "persistence.enabled", false))
        return NULL;
    struct volume_folders folders = volume_folders_read(arena, facts->values);
    json_object *runner = json_build(
        arena,
        "{command: ['sh', '-c', %s, 'sh', %p, %p], volumes: %p, mounts: %p, affinity: %p,"
        " resources: {requests: {cpu: '5m', memory: '16Mi'}, limits: {cpu: '200m', memory: "
        "'64Mi'}}}",
        volume_check_script, json_element(folders.paths, 0), json_element(folders.paths, 2),
        backup_source_read(arena, object_name(facts->instance), facts->values).volumes,
        folders.mounts, affinity_of(facts));
    json_object *job = errand_job(arena, &(struct errand){facts->instance, PART_VOLUME_CHECK,
                                                          facts->values, runner, DEADLINE_SECONDS});
    json_object *pod = json_at(job, "spec.template.spec");

    /* With Nextcloud's own context, so that it also shows whether the cluster admits that. */
    json_put(pod, "securityContext", json_at(facts->values, "nextcloud.podSecurityContext"));
    json_put(json_element(json_at(pod, "containers"), 0), "envFrom", NULL);
    json_set(job, "spec.ttlSecondsAfterFinished", json_build(arena, "%d", RETRY_SECONDS));
    object_set_annotation(
        job, ANNOTATION_DIGEST,
        json_digest(arena, json_build(arena, "[%p, %p, %p]", job,
                                      request_read(arena, facts->instance, REQUEST_RECONCILE),
                                      request_read(arena, facts->instance, REQUEST_UPDATE_PODS))));
    return job;
}

const char *owner_change_explain(struct arena *arena, const struct owner_change_facts *facts,
                                 const char *cause)
{
    return text_format(arena,
                       "a trial as user %ld has failed (%s); mend that and give " API_GROUP
                       "/" REQUEST_UPDATE_PODS " a new value, or set " USER_FIELD " to 0",
                       new_user(facts), cause);
}

bool owner_change_falls_back(const struct owner_change_facts *facts)
{
    const struct record *record = facts->record;

    return record->volume_user == 0 &&
           (record->released.replicas == 0 || record->restore.stage == RESTORE_PINNING) &&
           !text_equal(object_label(facts->namespace, "pod-security.kubernetes.io/enforce"),
                       "restricted");
}

void owner_change_follow_release(struct record *record, json_object *values, bool installed)
{
    if (!installed || json_integer(values, "replicaCount", 1) > 0)
        record->volume_user = MAX(pod_owner_named_user(values), 0);
}
