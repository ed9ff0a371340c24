/* What is erased in buckets, and the Job that does it. */
#include "lib/model/instance/parts/erasure.h"

#include "lib/base/embed.h"
#include "lib/kube/object.h"
#include "lib/model/api/names.h"

enum { DEADLINE_SECONDS = 24 * 3600 };

EMBED_FILE(erase_script, "conf/erase.sh");

struct erasure_wishes erasure_decide(json_object *instance, json_object *effective)
{
    bool everything = text_equal(object_annotation(instance, ANNOTATION_ERASE_EVERYTHING), "true");
    struct erasure_wishes wishes = {0};

    if (everything || json_flag(effective, "s3.deleteOnCleanup", false))
        wishes.prefix = json_text(instance, "status.objectPrefix");
    /* With a fault in its settings, it does not say which bucket it means. */
    if ((everything || json_flag(effective, "backups.data.deleteOnCleanup", false)) &&
        json_at(instance, "status.desiredBackups.bucket"))
        wishes.backups = json_at(instance, "status.desiredBackups");
    return wishes;
}

json_object *erasure_job(struct arena *arena, const struct erasure_facts *facts)
{
    json_object *runner =
        json_build(arena,
                   "{image: %s, pullPolicy: 'IfNotPresent', command: ['sh', '-c', %s], resources: {"
                   " requests: {cpu: '20m', memory: '64Mi'}, limits: {cpu: '1', memory: '1Gi'}}}",
                   facts->rclone_image, erase_script);

    if (!facts->values) {
        struct pod_owner owner = pod_owner_or(facts->assigned, pod_owner_of_image(NULL));
        runner =
            json_merge(arena, json_merge(arena, json_at(facts->effective, "scheduling"), runner),
                       json_build(arena, "{user: %ld, group: %ld}", owner.user, owner.group));
    }
    return errand_job(arena, &(struct errand){facts->host, PART_ERASURE, facts->values, runner,
                                              DEADLINE_SECONDS});
}
