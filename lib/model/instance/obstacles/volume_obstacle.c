/* Reading a volume claim and its events. */
#include "lib/model/instance/obstacles/volume_obstacle.h"

#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/obstacles/pod_obstacle.h"

#define DATABASE_CLASS "database.postgres.storage.storageClass"
#define CLASS_NOT_FOUND "^storageclass.* not found$"

enum { USUAL_SECONDS = 30 }; /* until a provisioner has made a volume */

static bool is_overdue(json_object *object, time_t now)
{
    return difftime(now, object_created(object)) >= USUAL_SECONDS;
}

static const char *class_field(const struct volume_obstacle_facts *facts)
{
    bool is_databases = text_matches(object_name(facts->claim), "-" PART_POSTGRESQL "$");

    return is_databases && json_at(facts->effective, DATABASE_CLASS) ? DATABASE_CLASS
                                                                     : "persistence.storageClass";
}

static const char *explain_wait(struct arena *arena, const struct volume_obstacle_facts *facts)
{
    const char *failure = obstacle_latest_event(facts->events, TEXTS("ProvisioningFailed"));
    const char *provisioner =
        object_annotation(facts->claim, "volume.kubernetes.io/storage-provisioner");

    /* The event outlives the absence of a class. */
    if (failure && !text_matches(failure, CLASS_NOT_FOUND))
        return obstacle_quote(arena, failure);
    if (provisioner && is_overdue(facts->claim, facts->now))
        return text_format(arena, "the provisioner %.253s has not made one; see that it runs",
                           provisioner);
    return NULL;
}

struct obstacle volume_obstacle_of_claim(struct arena *arena,
                                         const struct volume_obstacle_facts *facts)
{
    const char *name = object_name(facts->claim);
    const char *class = json_text(facts->claim, "spec.storageClassName");
    /* A PersistentVolume that somebody has made needs no class. Only an event rules that out. */
    bool none_fits =
        obstacle_latest_event(facts->events, TEXTS("ProvisioningFailed", "FailedBinding"));

    if (!class)
        return (struct obstacle){
            REASON_NO_DEFAULT_STORAGE_CLASS,
            text_format(arena,
                        "the volume claim %s names no StorageClass, and the cluster has no "
                        "default; mark one as the default, or set spec.%s",
                        name, class_field(facts)),
            none_fits};
    if (facts->class == CLASS_MISSING ||
        (facts->class == CLASS_UNKNOWN &&
         text_matches(obstacle_latest_event(facts->events, TEXTS("ProvisioningFailed")),
                      CLASS_NOT_FOUND)))
        return (struct obstacle){
            REASON_STORAGE_CLASS_NOT_FOUND,
            text_format(arena,
                        "there is no StorageClass \"%s\" for the volume claim %s; create it, or "
                        "correct spec.%s",
                        class, name, class_field(facts)),
            none_fits};

    const char *cause = !*class && none_fits
                            ? "no PersistentVolume without a class fits; create one"
                            : explain_wait(arena, facts);
    return cause ? (struct obstacle){REASON_VOLUME_NOT_BOUND,
                                     text_format(arena, "the volume claim %s has no volume: %s",
                                                 name, cause)}
                 : (struct obstacle){0};
}

struct obstacle volume_obstacle_of_pod(struct arena *arena, json_object *pod, time_t now)
{
    if (!pod_obstacle_awaits_volume(pod) || !is_overdue(pod, now))
        return (struct obstacle){0};
    return (struct obstacle){
        REASON_VOLUME_NOT_BOUND,
        text_format(arena, "a volume claim of %s has no volume; see kubectl describe pvc",
                    pod_obstacle_whose(arena, pod))};
}
