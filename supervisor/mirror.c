/* List pages and watch events, into the cache. */
#include "supervisor/mirror.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/intake.h"
#include "lib/kube/transport.h"
#include "supervisor/routes.h"
#include "supervisor/tally.h"

static void remember(char **slot, const char *text)
{
    free(*slot);
    *slot = text && *text ? memory_copy_text(text) : NULL;
}

void mirror_reset(struct mirror *mirror)
{
    remember(&mirror->version, NULL);
    remember(&mirror->next_page, NULL);
    arena_free(mirror->list);
    mirror->list = NULL;
    mirror->staged = NULL;
}

/* `compact` is NULL for an object that is gone. */
static void take(struct mirror *mirror, const char *key, json_object *compact, bool listed)
{
    SCOPED_ARENA(arena);
    struct supervisor *supervisor = mirror->supervisor;
    struct change change = {.kind = mirror->kind, .key = key, .listed = listed};

    if (kinds[mirror->kind].watching == WATCH_AND_CACHE) {
        change.before = cache_replace(arena, supervisor->cache, mirror->kind, key, compact);
        change.after = compact;
        /* That alone moves when only a field that we drop has changed. */
        json_set(change.before, "metadata.resourceVersion", NULL);
        json_set(change.after, "metadata.resourceVersion", NULL);
    }
    tally_note(supervisor->tally, &change);
    routes_wake(supervisor->cache, supervisor->queue, &change);
}

static void commit_list(struct mirror *mirror)
{
    struct supervisor *supervisor = mirror->supervisor;
    SCOPED_ARENA(arena);

    json_each (key, cache_keys(arena, supervisor->cache, mirror->kind))
        if (!json_member(mirror->staged, json_text(key, "")))
            take(mirror, json_text(key, ""), NULL, true);
    json_each_member (staged, mirror->staged) {
        SCOPED_ARENA(scratch);
        const char *text = json_text(staged.value, "");
        struct error cannot_be; /* we printed that text ourselves */
        if (text)
            take(mirror, staged.key, json_parse(scratch, text, strlen(text), &cannot_be), true);
    }
    if (kinds[mirror->kind].watching == WATCH_NAMES)
        routes_wake_after_gap(supervisor->cache, supervisor->queue, mirror->kind);
}

static void stage(json_object *item, void *context)
{
    SCOPED_ARENA(arena);
    struct mirror *mirror = context;

    if (!object_name(item) || kinds[mirror->kind].watching == WATCH_NAMES)
        return;
    const char *key = object_key(arena, item);
    json_object *compact = kind_compact(arena, mirror->kind, item);
    if (mirror->supervisor->synced) {
        json_put(mirror->staged, key, json_string(arena, json_print(arena, compact)));
    } else { /* no job runs yet that could see half a list */
        take(mirror, key, compact, true);
        json_put(mirror->staged, key, json_boolean(arena, true));
    }
}

static bool stage_page(struct mirror *mirror, const struct buffer *text, char **version_r,
                       struct error *error)
{
    SCOPED_ARENA(arena);

    if (!mirror->list) {
        mirror->list = arena_new();
        mirror->staged = json_build(mirror->list, "{}");
    }
    json_object *page = intake_list(arena, buffer_text(text), text->length,
                                    kind_paths(arena, mirror->kind), stage, mirror, error);
    if (!json_text(page, "metadata.resourceVersion"))
        return fail(error, "the answer is not a list; check any proxy in between");
    remember(version_r, json_text(page, "metadata.resourceVersion"));
    /* Where nothing is cached, a list serves only to find the version to watch from. */
    if (kinds[mirror->kind].watching != WATCH_NAMES)
        remember(&mirror->next_page, json_text(page, "metadata.continue"));
    return true;
}

bool mirror_take_page(struct mirror *mirror, const struct buffer *page, struct error *error)
{
    char *version = NULL;

    if (!stage_page(mirror, page, &version, error))
        return false;
    if (mirror->next_page) {
        free(version);
        return true;
    }
    commit_list(mirror);
    mirror_reset(mirror);
    mirror->version = version;
    malloc_trim(0); /* parsing a list is by far our peak */
    return true;
}

static bool take_event(struct mirror *mirror, const char *line, size_t length, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *event = intake_parse(arena, line, length, error);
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
        take(mirror, object_key(arena, object),
             text_equal(type, "DELETED") ? NULL : kind_compact(arena, mirror->kind, object), false);
    remember(&mirror->version, version);
    return true;
}

bool mirror_take_events(struct mirror *mirror, struct buffer *stream, struct error *error)
{
    for (const char *end; stream->length && (end = memchr(stream->bytes, '\n', stream->length));) {
        size_t length = (size_t)(end - stream->bytes);
        if (length > 0 && !take_event(mirror, stream->bytes, length, error))
            return false;
        buffer_drop_front(stream, length + 1);
    }
    return true;
}

void mirror_set_availability(struct mirror *mirror, enum availability availability)
{
    SCOPED_ARENA(arena);
    struct supervisor *supervisor = mirror->supervisor;

    if (availability == cache_availability(supervisor->cache, mirror->kind))
        return;
    cache_set_availability(supervisor->cache, mirror->kind, availability);
    if (availability == AVAILABLE)
        log_info("%s are watched now", kinds[mirror->kind].resource);
    else
        log_line(availability == UNAVAILABLE_NO_CRD ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING,
                 "%s if you use them. All else works without",
                 kind_explain_unavailable(arena, mirror->kind, availability));
    if (availability == UNAVAILABLE_NO_CRD) {
        mirror_reset(mirror);
        commit_list(mirror);
    }
    /* Nothing records who has asked for the kind, and this is rare. */
    if (supervisor->synced)
        routes_wake_all(supervisor->cache, supervisor->queue);
}
