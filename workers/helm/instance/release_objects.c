/* Labelling a release's objects, finding those that are gone, and creating them again. */
#include "workers/helm/instance/release_objects.h"

#include "lib/model/api/names.h"
#include "lib/model/application/manifest.h"
#include "lib/model/application/revision.h"
#include "lib/model/instance/release_inventory.h"
#include "workers/helm/engine/live_objects.h"
#include "workers/status.h"
#include "workers/store.h"

#define AS_OURS "?fieldManager=" PACKAGE_NAME "-release"

static struct address address_of(const struct job *job, json_object *entry)
{
    return (struct address){object_namespace(job->object), json_text(entry, "name")};
}

static const char *title_of(struct job *job, json_object *entry)
{
    return text_format(job->arena, "%s %s", json_text(entry, "kind"), json_text(entry, "name"));
}

static bool is_missed_by_cache(struct job *job, json_object *entry)
{
    enum kind kind = release_inventory_kind(entry);

    return kind != KIND_COUNT && !store_cached(job, kind, address_of(job, entry)) &&
           store_availability(job, kind) == AVAILABLE;
}

bool release_objects_are_cached(struct job *job)
{
    json_each (entry, json_at(job->object, "status.inventory"))
        if (is_missed_by_cache(job, entry))
            return false;
    return json_at(job->object, "status.inventory");
}

bool release_objects_read_inventory(struct job *job, const struct release *release,
                                    json_object **inventory_r)
{
    struct history history;
    json_object *secret;

    *inventory_r = json_at(job->object, "status.inventory");
    if (*inventory_r)
        return true;
    if (!release_read(job, release, &history))
        return false;
    json_object *revision = revision_find(history.revisions, history_last_deployed(&history));
    if (!text_equal(object_label(revision, "status"), "deployed"))
        return true;
    if (!store_read(job, KIND_ANY_SECRET, object_address(revision), LIVE_FULL, &secret))
        return false;
    const char *manifest = json_text(revision_content(job->arena, secret), "manifest");
    if (manifest)
        *inventory_r = release_inventory_of(job->arena, release->address.name, manifest);
    return true;
}

/* With helm's own marks, which an object that was created here lacks. */
static bool mark(struct live_objects *cluster, json_object *entry, bool *exists_r)
{
    struct job *job = cluster->job;
    const char *path = kind_path(job->arena, release_inventory_kind(entry), address_of(job, entry));
    json_object *marks = live_objects_marks(cluster);

    object_set_label(marks, LABEL_RELEASE, cluster->release->address.name);
    json_object *live = live_objects_request(cluster, KUBE_GET, path, "", NULL);
    *exists_r = live && (json_contains(live, marks) || live_objects_is_anothers(cluster, live) ||
                         live_objects_request(cluster, KUBE_MERGE, path, AS_OURS, marks));
    return *exists_r || job->error.http_status == HTTP_NOT_FOUND ||
           fail_within(&job->error, "cannot label the %s", title_of(job, entry));
}

bool release_objects_label(struct job *job, const struct release *release, json_object *inventory,
                           json_object **missing_r)
{
    struct live_objects cluster = live_objects_of(job, release);

    *missing_r = json_build(job->arena, "[]");
    json_each (entry, inventory) {
        bool exists = true;
        if (is_missed_by_cache(job, entry) && !mark(&cluster, entry, &exists))
            return false;
        if (!exists)
            json_append(*missing_r, entry);
    }
    return true;
}

static bool create(struct live_objects *cluster, json_object *entry, json_object *text)
{
    struct job *job = cluster->job;
    struct address collection = {.namespace = object_namespace(job->object)};
    const char *path = kind_path(job->arena, release_inventory_kind(entry), collection);
    bool exists;

    if (!text)
        return fail(&job->error, "the chart gives it only within a List; make it a manifest of its "
                                 "own in spec.helm.values.extraManifests");
    if (live_objects_request(cluster, KUBE_CREATE_YAML, path, AS_OURS, text))
        status_announce(job, "Normal", REASON_DRIFT_REPAIRED,
                        text_format(job->arena, "brought back the %s, which had been deleted",
                                    title_of(job, entry)));
    else if (job->error.http_status != HTTP_CONFLICT)
        return false;
    return mark(cluster, entry, &exists) && (exists || job_lost_race(job));
}

/* One that fails does not keep the others away. */
bool release_objects_create(struct job *job, const struct release *release, json_object *missing,
                            const char *manifest)
{
    struct live_objects cluster = live_objects_of(job, release);
    json_object *documents = manifest_split(job->arena, manifest);
    struct error failure;
    bool created = true;

    json_each (entry, missing) {
        if (create(&cluster, entry, json_at(release_inventory_find(documents, entry), "text")))
            continue;
        created = fail_within(&job->error, "cannot create the %s", title_of(job, entry));
        failure = job->error;
    }
    if (!created)
        job->error = failure;
    return created;
}

bool release_objects_find_lost_volumes(struct job *job, const struct release *release,
                                       json_object **lost_r)
{
    json_object *inventory, *claim;

    *lost_r = json_build(job->arena, "[]");
    if (!release_objects_read_inventory(job, release, &inventory))
        return false;
    json_each (entry, inventory) {
        if (!release_inventory_is_volume(entry))
            continue;
        if (!store_read(job, KIND_VOLUME_CLAIM, address_of(job, entry), LIVE, &claim))
            return false;
        if (!claim)
            json_append(*lost_r, entry);
    }
    return true;
}
