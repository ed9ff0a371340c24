/* An arena is a stack of things to release. */
#include "lib/base/arena.h"

#include <stdlib.h>
#include <unistd.h>

struct holding {
    struct holding *older;
    void *resource;
    void (*release)(void *);
};

struct arena {
    struct holding *newest;
};

struct arena *arena_new(void)
{
    return memory_alloc(sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    while (arena->newest) {
        struct holding *holding = arena->newest;
        arena->newest = holding->older;
        holding->release(holding->resource);
        free(holding);
    }
    free(arena);
}

void arena_leave_scope(struct arena *const *arena)
{
    arena_free(*arena);
}

void *arena_keep(struct arena *arena, void *resource, void (*release)(void *))
{
    struct holding *holding = memory_alloc(sizeof *holding);
    *holding = (struct holding){arena->newest, resource, release};
    arena->newest = holding;
    return resource;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return arena_keep(arena, memory_alloc(size), free);
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

int arena_keep_descriptor(struct arena *arena, int descriptor)
{
    if (descriptor >= 0) {
        int *kept = arena_alloc(arena, sizeof *kept);
        *kept = descriptor;
        arena_keep(arena, kept, close_descriptor);
    }
    return descriptor;
}
