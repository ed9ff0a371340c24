/* Making places, and keeping a list of them. */
#include "contrib/kubectl-nextcloud/erase/place.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"

static json_object *in_cluster(struct arena *arena, const char *kind, const char *path,
                               json_object *object, const char *holds)
{
    return json_build(arena, "{kind: %s, name: %s, holds: %s, state: %s, path: %s, uid: %s}", kind,
                      object_key(arena, object), holds, STATE_PENDING, path, object_uid(object));
}

json_object *place_of_object(struct arena *arena, enum kind kind, json_object *object,
                             const char *holds)
{
    return in_cluster(arena, kinds[kind].kind, kind_path(arena, kind, object_address(object)),
                      object, holds);
}

json_object *place_of_volume(struct arena *arena, json_object *volume, const char *holds)
{
    const char *name = text_for_url(arena, object_name(volume));

    return in_cluster(arena, PLACE_VOLUME, text_format(arena, VOLUMES_PATH "/%s", name), volume,
                      holds);
}

/* An endpoint may or may not have a scheme and a final slash. */
static const char *server_of(struct arena *arena, json_object *store)
{
    const char *endpoint = json_text(store, "endpoint");

    if (!endpoint)
        return NULL;
    const char *host = strstr(endpoint, "://") ? strstr(endpoint, "://") + strlen("://") : endpoint;
    return text_copy(arena, host, strcspn(host, "/"));
}

json_object *place_of_folder(struct arena *arena, const char *kind, json_object *store,
                             const char *path)
{
    const char *folder = text_format(arena, "%s/%s/", json_text(store, "bucket"), path);

    return json_build(
        arena, "{kind: %s, name: %s, server: %s, holds: %s, state: %s, store: %p, folder: %s}",
        kind, text_format(arena, "s3://%s", folder), server_of(arena, store),
        text_equal(kind, PLACE_OBJECTS) ? "users' files" : "copies of all its data", STATE_PENDING,
        store, folder);
}

const char *place_path_in_bucket(struct arena *arena, json_object *place)
{
    const char *folder = json_text(place, "folder");

    if (!text_matches(folder, "^[^/]+/[^/]+/[^/]+/$"))
        return NULL;
    const char *path = strchr(folder, '/') + 1;
    return text_copy(arena, path, strlen(path) - 1);
}

json_object *place_kept(struct arena *arena, const char *kind, const char *name, const char *why)
{
    return place_mark(json_build(arena, "{kind: %s, name: %s}", kind, name), STATE_KEPT, why);
}

json_object *place_unknown(struct arena *arena, const char *kind, const char *name, const char *why)
{
    return place_mark(place_kept(arena, kind, name, NULL), STATE_UNKNOWN, why);
}

bool place_is(json_object *place, const char *state)
{
    return text_equal(json_text(place, "state"), state);
}

bool place_has_kind(json_object *place, const char *kind)
{
    return text_equal(json_text(place, "kind"), kind);
}

json_object *place_mark(json_object *place, const char *state, const char *why)
{
    SCOPED_ARENA(arena);
    const char *now = timestamp_format(arena, time(NULL));

    json_put(place, "why", json_string(arena, why));
    json_put(place, "erasedAt", json_string(arena, text_equal(state, STATE_ERASED) ? now : NULL));
    json_put(place, "state", json_string(arena, state));
    return place;
}

static bool is_same(json_object *one, json_object *other)
{
    static const char *const identity[] = {"kind", "name", "server", "uid"};

    array_each (key, identity)
        if (!json_equal(json_member(one, *key), json_member(other, *key)))
            return false;
    return true;
}

json_object *place_find(json_object *places, json_object *place)
{
    json_each (listed, places)
        if (is_same(listed, place))
            return listed;
    return NULL;
}

void place_add(json_object *places, json_object *place)
{
    json_object *listed = place_find(places, place);

    if (!listed) {
        json_append(places, place);
        return;
    }
    place_mark(listed, STATE_PENDING, NULL);
    json_each_member (field, place)
        json_put(listed, field.key, field.value);
}

size_t place_count(json_object *places, const char *state)
{
    size_t count = 0;

    json_each (place, places)
        count += place_is(place, state);
    return count;
}

json_object *place_find_store(json_object *stores, json_object *store)
{
    SCOPED_ARENA(arena);

    json_each (listed, stores)
        if (json_equal(json_at(listed, "bucket"), json_at(store, "bucket")) &&
            text_equal(text_or(server_of(arena, listed), ""), text_or(server_of(arena, store), "")))
            return listed;
    return NULL;
}

void place_add_store(json_object *stores, json_object *store)
{
    if (!place_find_store(stores, store))
        json_append(stores, store);
}

bool place_store_is_within(json_object *store, const char *namespace)
{
    SCOPED_ARENA(arena);
    const char *secret = json_text(store, "secret");

    return !secret || text_equal(key_split(arena, secret).namespace, namespace);
}

bool place_is_within(json_object *place, const char *namespace)
{
    SCOPED_ARENA(arena);
    const char *path = json_text(place, "path");
    const char *in_bucket = place_path_in_bucket(arena, place);

    if (path && !(text_matches(path, "^/(api/v1|apis/" API_VERSION
                                     ")/namespaces/[-a-z0-9]+/[a-z]+/[a-z0-9][-.a-z0-9]*$") &&
                  strstr(path, "/namespaces/") ==
                      strstr(path, text_format(arena, "/namespaces/%s/", namespace))))
        return false;
    return !in_bucket || (text_equal(key_split(arena, in_bucket).namespace, namespace) &&
                          place_store_is_within(json_at(place, "store"), namespace));
}
