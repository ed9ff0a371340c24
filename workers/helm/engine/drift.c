/* Comparing and mending objects of any kind. The API server does the comparing. */
#include "workers/helm/engine/drift.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/model/application/manifest.h"
#include "workers/status.h"

#define AS_OURS "?fieldManager=" PACKAGE_NAME "-application"
#define BY_FORCE AS_OURS "&force=true&fieldValidation=Ignore"

/* What a manifest decides, without what moves by itself. */
static json_object *substance(struct arena *arena, json_object *object)
{
    json_object *copy = json_copy(arena, object);

    json_put(copy, "status", NULL);
    json_put(copy, "metadata",
             json_pick(arena, json_at(object, "metadata"), TEXTS("labels", "annotations")));
    return copy;
}

/* Helm takes some objects that a server-side apply does not. Those only have to exist. */
bool drift_is_found(struct live_objects *cluster, const struct found *found, json_object *text,
                    const char **unknown_fields)
{
    struct arena *arena = cluster->job->arena;

    if (!found->live)
        return true;
    json_object *wanted =
        live_objects_request(cluster, KUBE_APPLY, found->path, BY_FORCE "&dryRun=All", text);
    if (wanted)
        return !json_equal(substance(arena, wanted), substance(arena, found->live));
    log_debug("cannot compare the %s: %s", found->title, cluster->job->error.text);
    if (!*unknown_fields)
        *unknown_fields = manifest_unknown_fields(arena, cluster->job->error.text);
    return false;
}

static bool restore(struct live_objects *cluster, const struct found *found, json_object *text)
{
    return found->path && live_objects_request(cluster, KUBE_APPLY, found->path, BY_FORCE, text) &&
           live_objects_request(cluster, KUBE_MERGE, found->path, AS_OURS,
                                live_objects_marks(cluster));
}

bool drift_repair(struct job *job, const struct release *release, json_object *described,
                  struct repair *repair_r)
{
    struct live_objects cluster = live_objects_of(job, release);
    struct found found;

    *repair_r = (struct repair){.whole = true};
    json_each (object, manifest_split(job->arena, json_text(described, "manifest"))) {
        if (!live_objects_find(&cluster, object, &found))
            return false;
        if (!drift_is_found(&cluster, &found, json_at(object, "text"), &repair_r->unknown_fields))
            continue;
        if (restore(&cluster, &found, json_at(object, "text")))
            status_announce(job, "Normal", REASON_DRIFT_REPAIRED,
                            text_format(job->arena, "brought back the %s, which had been %s",
                                        found.title, found.live ? "changed" : "deleted"));
        else
            repair_r->whole = false;
    }
    return true;
}
