/* Watch events and list pages, all the way into the cache and the queue. */
#include "t/fuzz/harness.h"

#include <sys/param.h>

#include "supervisor/reflector.h"
#include "supervisor/task_owner.h"

static void release(void *resource)
{
    struct reflector *reflector = resource;

    reflector_reset(reflector);
    cache_free(reflector->supervisor->cache);
    queue_free(reflector->supervisor->queue);
}

/* The input's first letter chooses the kind. */
static struct reflector *reflector_for(struct arena *arena, const char *text)
{
    struct supervisor *supervisor = arena_alloc(arena, sizeof *supervisor);
    struct reflector *reflector = arena_alloc(arena, sizeof *reflector);
    enum kind kind = (unsigned char)(*text - 'a') % KIND_COUNT;

    *supervisor = (struct supervisor){.cache = cache_new()};
    supervisor->queue = queue_new(task_owner, supervisor->cache);
    *reflector = (struct reflector){.supervisor = supervisor, .kind = kind};
    return arena_keep(arena, reflector, release);
}

/* What is cached, each object as a worker would get it. */
static json_object *contents(struct arena *arena, const struct reflector *reflector,
                             struct error *error)
{
    const struct cache *cache = reflector->supervisor->cache;
    json_object *all = json_build(arena, "{}");

    json_each (key, cache_keys(arena, cache, reflector->kind)) {
        const char *answer = cache_answer(
            arena, cache, json_build(arena, "{kind: %d, key: %p}", reflector->kind, key));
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
    struct reflector *reflector = reflector_for(arena, text);
    struct buffer *stream = buffer_new(arena, length);
    bool sound = true;

    for (size_t at = 1; sound && at < length; at += piece) {
        buffer_append(stream, text + at, MIN(piece, length - at));
        sound = reflector_take_events(reflector, stream, error);
    }
    require(sound ? !memchr(buffer_text(stream), '\n', stream->length) : is_presentable(error));
    return json_build(arena, "[%d, %s, %p]", sound, reflector->version,
                      contents(arena, reflector, error));
}

FUZZ(watch)
{
    require(json_equal(follow(arena, text, length, length, error),
                       follow(arena, text, length, piece_size(length), error)));
}

/* One page a line. Half of the inputs come before the first jobs, and half after. */
FUZZ(list)
{
    struct reflector *reflector = reflector_for(arena, text);

    reflector->supervisor->synced = length % 2;
    for (const char *rest = text + (*text != '\0'); *rest;) {
        const char *line = next_line(arena, &rest);
        struct buffer *page = buffer_new(arena, length);
        json_object *before = contents(arena, reflector, error);

        buffer_append(page, line, strlen(line));
        bool taken = reflector_take_page(reflector, page, error);
        require(taken || is_presentable(error));
        if (reflector->supervisor->synced && (!taken || reflector->next_page))
            require(json_equal(contents(arena, reflector, error), before));
        if (!taken)
            reflector_reset(reflector);
    }
    /* An empty list leaves nothing behind, in any index. */
    struct buffer *empty = buffer_new(arena, 100);
    const char *page = "{\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[]}";
    buffer_append(empty, page, strlen(page));
    reflector_reset(reflector);
    require(reflector_take_page(reflector, empty, error));
    require(json_count(contents(arena, reflector, error)) == 0);
    require(cache_linked(reflector->supervisor->cache, reflector->kind, LINK_ALL, "").count == 0);
}
