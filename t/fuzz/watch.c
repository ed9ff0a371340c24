/* Watch events and list pages, all the way into the cache and the queue. */
#include "t/fuzz/harness.h"

#include <sys/param.h>

#include "supervisor/mirror.h"

static void release(void *resource)
{
    struct mirror *mirror = resource;

    mirror_reset(mirror);
    cache_free(mirror->supervisor->cache);
    queue_free(mirror->supervisor->queue);
}

/* The input's first letter chooses the kind. */
static struct mirror *mirror_for(struct arena *arena, const char *text)
{
    struct supervisor *supervisor = arena_alloc(arena, sizeof *supervisor);
    struct mirror *mirror = arena_alloc(arena, sizeof *mirror);
    enum kind kind = (unsigned char)(*text - 'a') % KIND_COUNT;

    *supervisor = (struct supervisor){.cache = cache_new(), .queue = queue_new()};
    *mirror = (struct mirror){.supervisor = supervisor, .kind = kind};
    return arena_keep(arena, mirror, release);
}

/* What is cached, each object as a worker would get it. */
static json_object *contents(struct arena *arena, const struct mirror *mirror, struct error *error)
{
    const struct cache *cache = mirror->supervisor->cache;
    json_object *all = json_build(arena, "{}");

    json_each (key, cache_keys(arena, cache, mirror->kind)) {
        const char *answer =
            cache_answer(arena, cache, json_build(arena, "{kind: %d, key: %p}", mirror->kind, key));
        json_object *found = json_parse(arena, answer, strlen(answer), error);
        json_object *object = json_element(json_at(found, "objects"), 0);
        require(text_equal(object_key(arena, object), json_text(key, "")));
        json_put(all, json_text(key, ""), json_string(arena, json_print(arena, object)));
    }
    return all;
}

static json_object *follow(struct arena *arena, const char *text, size_t length, size_t piece,
                           struct error *error)
{
    struct mirror *mirror = mirror_for(arena, text);
    struct buffer *stream = buffer_new(arena, length);
    bool sound = true;

    for (size_t at = 1; sound && at < length; at += piece) {
        buffer_append(stream, text + at, MIN(piece, length - at));
        sound = mirror_take_events(mirror, stream, error);
    }
    require(sound ? !memchr(buffer_text(stream), '\n', stream->length) : is_presentable(error));
    return json_build(arena, "[%d, %s, %p]", sound, mirror->version,
                      contents(arena, mirror, error));
}

FUZZ(watch)
{
    require(json_equal(follow(arena, text, length, length, error),
                       follow(arena, text, length, piece_size(length), error)));
}

/* One page a line. Half of the inputs come before the first jobs, and half after. */
FUZZ(list)
{
    struct mirror *mirror = mirror_for(arena, text);

    mirror->supervisor->synced = length % 2;
    for (const char *rest = text + (*text != '\0'); *rest;) {
        const char *line = next_line(arena, &rest);
        struct buffer *page = buffer_new(arena, length);
        json_object *before = contents(arena, mirror, error);

        buffer_append(page, line, strlen(line));
        bool taken = mirror_take_page(mirror, page, error);
        require(taken || is_presentable(error));
        if (mirror->supervisor->synced && (!taken || mirror->next_page))
            require(json_equal(contents(arena, mirror, error), before));
        if (!taken)
            mirror_reset(mirror);
    }
    /* An empty list leaves nothing behind, in any index. */
    struct buffer *empty = buffer_new(arena, 100);
    const char *page = "{\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[]}";
    buffer_append(empty, page, strlen(page));
    mirror_reset(mirror);
    require(mirror_take_page(mirror, empty, error));
    require(json_count(contents(arena, mirror, error)) == 0);
    require(cache_linked(mirror->supervisor->cache, mirror->kind, LINK_ALL, "")->count == 0);
}
