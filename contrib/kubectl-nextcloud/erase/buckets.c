/* Listing, counting and purging with rclone. */
#include "contrib/kubectl-nextcloud/erase/buckets.h"

#include <string.h>
#include <sys/param.h>

#include "contrib/kubectl-nextcloud/erase/inventory.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/pods/bucket_pod.h"
#include "lib/base/text.h"

#define NO_VERSIONS "--s3-versions=false"
#define ALL_VERSIONS "--s3-versions=true"

struct visit {
    struct erasure *erasure;
    struct bucket_pod *pod;
    struct bucket bucket;
};

static bool open_store(struct visit *visit, json_object *store)
{
    struct erasure *erasure = visit->erasure;
    struct session *session = erasure->session;
    const char *key = json_text(store, "secret");
    json_object *secret = key ? session_get(session, KIND_SECRET, key_split(erasure->arena, key))
                              : json_at(store, "keys");

    return secret && bucket_read(erasure->arena, store, secret, &visit->bucket, &session->error);
}

static const char *rclone(struct visit *visit, const char *const *arguments)
{
    return bucket_pod_rclone(visit->pod, &visit->bucket, arguments);
}

static bool add_flagged_store(struct erasure *erasure)
{
    struct session *session = erasure->session;
    struct bucket bucket;

    if (json_count(json_pick(erasure->arena, session->options.flags,
                             TEXTS("bucket", "endpoint", "region", "secret"))) == 0)
        return true;
    if (!bucket_from_flags(session, &bucket))
        return false;
    json_object *store = json_build(
        erasure->arena, "{bucket: %s, endpoint: %s, region: %s, secret: %s}", bucket.name,
        bucket.endpoint, bucket.region, object_key(erasure->arena, bucket.secret));
    place_add_store(erasure->stores, store);
    /* For a bucket that is known, the flags say which Secret opens it now. */
    json_each_member (field, store)
        json_put(place_find_store(erasure->stores, store), field.key, field.value);
    return true;
}

/* The age in seconds of its youngest instance; negative if it has none, or the repository is one's
 * own. */
static long age_to_compare(const struct tenant *tenant, const char *path)
{
    time_t created = 0;

    json_each (instance, tenant->instances)
        if (object_uid(instance))
            created = MAX(created, object_created(instance));
    return created && !json_find(tenant->instances, "status.desiredBackups.repository", path)
               ? MAX(time(NULL) - created, 1)
               : -1;
}

/*
 * The prefix of a neighbour such as files-testinstance looks like a repository's path, and another
 * cluster may have a Nextcloud of this name. What the folder holds tells.
 */
static bool examine(struct visit *visit, const struct tenant *tenant, json_object *store,
                    const char *path, const char *versions)
{
    struct arena *arena = visit->erasure->arena;
    const char *folder = text_format(arena, "bucket:%s/%s/", visit->bucket.name, path);
    const char *entries = rclone(visit, TEXTS("lsf", "--exclude=ur[ni]:oid:*", versions, folder));
    long age = age_to_compare(tenant, path);

    if (!text_matches(entries, "(^|\n)(config|(keys|data|index|snapshots|objects)/)"))
        return entries;
    const char *recent = age < 0
                             ? ""
                             : rclone(visit, TEXTS("lsf", "--files-only", "--use-server-modtime",
                                                   text_format(arena, "--max-age=%lds", age),
                                                   text_format(arena, "%ssnapshots/", folder)));
    if (recent && *recent)
        place_add(visit->erasure->places,
                  place_mark(place_of_folder(arena, PLACE_BACKUPS, store, path), STATE_KEPT,
                             "another cluster has backed up there since this instance was made"));
    inventory_of_backups(arena, tenant, store, json_build(arena, "[%s]", path),
                         visit->erasure->places);
    return recent;
}

static bool search_listing(struct visit *visit, const struct tenant *tenant, json_object *store,
                           const char *versions)
{
    struct arena *arena = visit->erasure->arena;
    const char *namespace = tenant->address.namespace;
    const char *folder = text_format(arena, "bucket:%s/%s/", visit->bucket.name, namespace);
    const char *lines =
        rclone(visit, TEXTS("lsf", "--dirs-only", "--dir-slash=false", versions, folder));

    for (const char *line = lines, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        const char *path = text_format(arena, "%s/%.*s", namespace, (int)(end - line), line);
        if (tenant_names_repository(json_text(visit->erasure->journal, "tenant"), path) &&
            !examine(visit, tenant, store, path, versions))
            return false;
    }
    return lines;
}

static bool search_store(struct visit *visit, const struct tenant *tenant, json_object *store)
{
    struct erasure *erasure = visit->erasure;
    struct session *session = erasure->session;
    bool is_open = open_store(visit, store) && search_listing(visit, tenant, store, NO_VERSIONS);

    if (!is_open && !session_was_refused(session))
        return fail_within(&session->error, "cannot look for its backups");
    /* A repository that somebody has deleted in a versioned bucket is still all there. */
    if (is_open && search_listing(visit, tenant, store, ALL_VERSIONS))
        return true;
    const char *name = text_format(erasure->arena, "s3://%s/%s-*", json_text(store, "bucket"),
                                   json_text(erasure->journal, "tenant"));
    if (is_open)
        error_add_context(&session->error, "cannot list old versions");
    place_add(erasure->places,
              place_unknown(erasure->arena, PLACE_BACKUPS, name, session->error.text));
    return !follow_is_stopped();
}

bool buckets_search(struct erasure *erasure, const struct tenant *tenant)
{
    struct visit visit = {erasure, bucket_pod_start(erasure->session, erasure->home)};
    bool went_well = add_flagged_store(erasure);

    json_each (store, erasure->stores)
        went_well = went_well && search_store(&visit, tenant, store);
    bucket_pod_stop(visit.pod);
    return went_well;
}

/* Negative on failure. */
static long count_objects(struct visit *visit, const char *folder, const char *versions)
{
    struct session *session = visit->erasure->session;
    const char *answer = rclone(visit, TEXTS("size", "--json", versions, folder));

    if (!answer)
        return -1;
    long count = json_integer(json_parse(session->arena, answer, strlen(answer), &session->error),
                              "count", -1);
    if (count < 0)
        error_set(&session->error, NO_REASON, "rclone gave no count of %s", folder);
    return count;
}

/* Sets `left_r` to what could be counted. rclone's purge takes old versions too. */
static bool erase_folder(struct visit *visit, const char *folder, const char *versions,
                         long *left_r)
{
    *left_r = count_objects(visit, folder, versions);
    if (*left_r <= 0)
        return *left_r == 0;
    session_note(visit->erasure->session,
                 text_format(visit->erasure->arena, "Erasing %ld objects in %s", *left_r,
                             folder + strlen("bucket:")));
    if (!rclone(visit, TEXTS("purge", "--retries=3", folder)))
        return false;
    *left_r = count_objects(visit, folder, versions);
    return *left_r == 0 ||
           (*left_r > 0 &&
            fail(&visit->erasure->session->error,
                 "%ld objects are left; see whether the bucket locks them", *left_r));
}

/* A direct instance that is made again gets the same prefix, and so does any with the same Secret.
 */
static bool check_is_vacant(struct erasure *erasure, json_object *place)
{
    struct session *session = erasure->session;
    struct arena *arena = erasure->arena;
    const char *key = place_path_in_bucket(arena, place);

    if (!place_has_kind(place, PLACE_OBJECTS))
        return true;
    if (text_matches(key, "^[-a-z0-9]+/[-a-z0-9]+$")) {
        if (session_get(session, KIND_INSTANCE, key_split(arena, key)))
            return fail(&session->error, "there is a new instance %s, whose prefix this is", key);
        if (!session_found_nothing(session))
            return false;
    }
    json_object *instances = session_list(session, KIND_INSTANCE, NULL, NULL);
    json_each (instance, instances) {
        const char *bucket = strchr(text_or(json_text(instance, "status.objectBucket"), ""), '/');
        if (bucket && text_equal(bucket + 1, json_text(place, "store.bucket")) &&
            text_equal(json_text(instance, "status.objectPrefix"), text_format(arena, "%s/", key)))
            return fail(&session->error, "there is a new instance %s, whose prefix this is",
                        object_key(arena, instance));
    }
    return instances || session_was_refused(session);
}

static void erase_place(struct visit *visit, json_object *place)
{
    struct session *session = visit->erasure->session;
    const char *folder = text_format(session->arena, "bucket:%s", json_text(place, "folder"));
    json_object *store = json_at(place, "store");
    json_object *known =
        json_at(store, "secret") ? place_find_store(visit->erasure->stores, store) : NULL;
    long left;

    if (!check_is_vacant(visit->erasure, place) || !open_store(visit, known ? known : store) ||
        !erase_folder(visit, folder, NO_VERSIONS, &left))
        place_mark(place, session_was_refused(session) ? STATE_UNKNOWN : STATE_PENDING,
                   session->error.text);
    else if (!erase_folder(visit, folder, ALL_VERSIONS, &left))
        place_mark(place, left < 0 ? STATE_UNKNOWN : STATE_PENDING,
                   text_format(session->arena, "old versions: %s", session->error.text));
    else
        place_mark(place, STATE_ERASED, NULL);
}

bool buckets_erase(struct erasure *erasure)
{
    struct visit visit = {erasure, bucket_pod_start(erasure->session, erasure->home)};

    json_each (place, erasure->places)
        if (place_path_in_bucket(erasure->arena, place) &&
            (place_is(place, STATE_PENDING) || place_is(place, STATE_UNKNOWN)) &&
            !follow_is_stopped())
            erase_place(&visit, place);
    bucket_pod_stop(visit.pod);
    return !follow_is_stopped();
}
