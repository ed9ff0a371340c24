/* List pages and watch events, into the cache. */
#include "supervisor/reflector.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/kube/intake.h"
#include "lib/kube/transport.h"
#include "supervisor/drift.h"
#include "supervisor/object_metrics.h"
#include "supervisor/routes.h"

static void remember(char **slot, const char *text)
{
    free(*slot);
    *slot = text && *text ? memory_copy_text(text) : NULL;
}

void reflector_reset(struct reflector *reflector)
{
    remember(&reflector->version, NULL);
    remember(&reflector->next_page, NULL);
    arena_free(reflector->list);
    reflector->list = NULL;
    reflector->staged = NULL;
}

/* `compact` is NULL for an object that is gone. */
static void take(struct reflector *reflector, const char *key, json_object *compact, bool listed)
{
    SCOPED_ARENA(arena);
    struct supervisor *supervisor = reflector->supervisor;
    struct change change = {.kind = reflector->kind, .key = key, .listed = listed};

    if (kinds[reflector->kind].watching == WATCH_AND_CACHE) {
        drift_note_change(supervisor->drift, reflector->kind, key);
        change.before = cache_replace(arena, supervisor->cache, reflector->kind, key, compact);
        drift_note_change(supervisor->drift, reflector->kind, key);
        change.after = compact;
        /* That alone moves when only a field that we drop has changed. */
        json_set(change.before, "metadata.resourceVersion", NULL);
        json_set(change.after, "metadata.resourceVersion", NULL);
    }
    object_metrics_note(supervisor->object_metrics, &change);
    /* The end of the first lists wakes every job. */
    if (!listed || supervisor->synced)
        routes_wake(supervisor->cache, supervisor->queue, &change);
}

static void commit_list(struct reflector *reflector)
{
    struct supervisor *supervisor = reflector->supervisor;
    SCOPED_ARENA(arena);

    json_each (key, cache_doubted_keys(arena, supervisor->cache, reflector->kind))
        take(reflector, json_text(key, ""), NULL, true);
    json_each_member (staged, reflector->staged) {
        SCOPED_ARENA(scratch);
        const char *text = json_text(staged.value, "");
        struct error cannot_be; /* we printed that text ourselves */
        take(reflector, staged.key, json_parse(scratch, text, strlen(text), &cannot_be), true);
    }
    if (kinds[reflector->kind].watching == WATCH_NAMES && supervisor->synced)
        routes_wake_after_gap(supervisor->cache, supervisor->queue, reflector->kind);
}

static void stage(json_object *item, void *context)
{
    SCOPED_ARENA(arena);
    struct reflector *reflector = context;

    if (!object_name(item) || kinds[reflector->kind].watching == WATCH_NAMES)
        return;
    const char *key = object_key(arena, item);
    json_object *compact = kind_compact(arena, reflector->kind, item);
    if (!reflector->supervisor->synced) { /* no job runs yet that could see half a list */
        take(reflector, key, compact, true);
        return;
    }
    /* Few have changed, and to take all at the last page would stop the loop for seconds. */
    struct cache *cache = reflector->supervisor->cache;
    const char *text = json_print(arena, compact);
    if (!text_equal(text, cache_entry_text(arena, cache_find(cache, reflector->kind, key))))
        json_put(reflector->staged, key, json_string(arena, text));
    cache_confirm(cache, reflector->kind, key);
}

static bool stage_page(struct reflector *reflector, const struct buffer *text, char **version_r,
                       struct error *error)
{
    SCOPED_ARENA(arena);

    if (!reflector->list) {
        reflector->list = arena_new();
        reflector->staged = json_build(reflector->list, "{}");
        cache_doubt_all(reflector->supervisor->cache, reflector->kind);
    }
    struct intake_reader reader = {kind_free_form_keys, kind_paths(arena, reflector->kind), stage,
                                   reflector};
    json_object *page = intake_list(arena, buffer_text(text), text->length, &reader, error);
    if (!json_text(page, "metadata.resourceVersion"))
        return fail(error, "the answer is not a list; check any proxy in between");
    remember(version_r, json_text(page, "metadata.resourceVersion"));
    /* Where nothing is cached, a list serves only to find the version to watch from. */
    if (kinds[reflector->kind].watching != WATCH_NAMES)
        remember(&reflector->next_page, json_text(page, "metadata.continue"));
    return true;
}

bool reflector_take_page(struct reflector *reflector, const struct buffer *page,
                         struct error *error)
{
    char *version = NULL;

    if (!stage_page(reflector, page, &version, error))
        return false;
    if (reflector->next_page) {
        free(version);
        return true;
    }
    commit_list(reflector);
    reflector_reset(reflector);
    reflector->version = version;
    malloc_trim(0); /* parsing a list is by far our peak */
    return true;
}

static bool take_event(struct reflector *reflector, const char *line, size_t length,
                       struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *event = intake_parse(arena, line, length, kind_free_form_keys, error);
    json_object *object = json_at(event, "object");
    const char *type = json_text(event, "type");
    const char *version = json_text(object, "metadata.resourceVersion");
    bool bookmark = text_equal(type, "BOOKMARK");

    if (text_equal(type, "ERROR"))
        return transport_rejected(json_integer(object, "code", HTTP_SERVER_ERROR),
                                  json_print(arena, object), error);
    if (!version || !(bookmark || (object_name(object) &&
                                   text_is_among(type, TEXTS("ADDED", "MODIFIED", "DELETED")))))
        return fail(error, "the watch sent something that is no event; check any proxy in between");
    if (!bookmark)
        take(reflector, object_key(arena, object),
             text_equal(type, "DELETED") ? NULL : kind_compact(arena, reflector->kind, object),
             false);
    remember(&reflector->version, version);
    return true;
}

bool reflector_take_events(struct reflector *reflector, struct buffer *stream, struct error *error)
{
    for (const char *end; stream->length && (end = memchr(stream->bytes, '\n', stream->length));) {
        size_t length = (size_t)(end - stream->bytes);
        if (length > 0 && !take_event(reflector, stream->bytes, length, error))
            return false;
        buffer_drop_front(stream, length + 1);
    }
    return true;
}

void reflector_set_availability(struct reflector *reflector, enum availability availability)
{
    struct supervisor *supervisor = reflector->supervisor;

    if (availability == cache_availability(supervisor->cache, reflector->kind))
        return;
    cache_set_availability(supervisor->cache, reflector->kind, availability);
    if (availability == UNAVAILABLE_NO_CRD) {
        reflector_reset(reflector);
        cache_doubt_all(supervisor->cache, reflector->kind);
        commit_list(reflector);
    }
    /* Nothing records who has asked for the kind, and this is rare. */
    if (supervisor->synced)
        routes_wake_all(supervisor->cache, supervisor->queue);
}
