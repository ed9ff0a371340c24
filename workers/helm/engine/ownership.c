/* Telling a release's own objects from others that a manifest names. */
#include "workers/helm/engine/ownership.h"

#include "lib/base/text.h"
#include "lib/model/application/manifest.h"
#include "workers/helm/engine/drift.h"

/* By their paths, since here a namesake in another namespace or group must not pass. */
static bool check_own(struct live_objects *cluster, const struct found *found, const char *rendered,
                      bool *is_own_r)
{
    struct arena *arena = cluster->job->arena;

    *is_own_r = live_objects_is_marked(cluster, found->live);
    if (*is_own_r || !found->live)
        return true;
    json_each (named, manifest_split(arena, manifest_outline(arena, rendered, NULL))) {
        const char *path = NULL;
        if (!live_objects_find_path(cluster, named, &path))
            return false;
        *is_own_r |= text_equal(path, found->path);
    }
    return true;
}

bool ownership_confirm(struct job *job, const struct release *release, json_object *objects,
                       const char *rendered, bool *answer_r)
{
    struct live_objects cluster = live_objects_of(job, release);
    struct found found;
    const char *unknown_fields = NULL;
    bool is_own;

    *answer_r = true;
    json_each (object, objects) {
        if (!live_objects_find(&cluster, object, &found) ||
            !check_own(&cluster, &found, rendered, &is_own))
            return false;
        *answer_r &=
            is_own && !drift_is_found(&cluster, &found, json_at(object, "text"), &unknown_fields);
    }
    return true;
}

bool ownership_sift(struct job *job, const struct release *release, const char *manifest,
                    const char *rendered, struct sifted *sifted_r)
{
    struct arena *arena = job->arena;
    struct live_objects cluster = live_objects_of(job, release);
    json_object *objects = manifest_split(arena, manifest), *own = json_build(arena, "[]");
    struct found found;
    bool is_own;

    sifted_r->foreign = NULL;
    json_each (named, manifest_split(arena, manifest_outline(arena, manifest, NULL))) {
        if (!live_objects_find(&cluster, named, &found) ||
            !check_own(&cluster, &found, rendered, &is_own))
            return false;
        if (is_own)
            json_append(own, json_string(arena, manifest_restate(arena, named, objects)));
        else if (found.live)
            sifted_r->foreign = found.title;
    }
    sifted_r->own = json_join(arena, own, "");
    return true;
}
