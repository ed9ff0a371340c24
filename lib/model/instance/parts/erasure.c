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

json_object *erasure_job(struct arena *arena, json_object *instance, json_object *values,
                         const char *rclone_image)
{
    json_object *runner =
        json_build(arena,
                   "{image: %s, pullPolicy: 'IfNotPresent', command: ['sh', '-c', %s], resources: {"
                   " requests: {cpu: '20m', memory: '64Mi'}, limits: {cpu: '1', memory: '1Gi'}}}",
                   rclone_image, erase_script);

    return errand_job(arena,
                      &(struct errand){instance, PART_ERASURE, values, runner, DEADLINE_SECONDS});
}
