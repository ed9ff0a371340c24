/* Allocation that cannot fail, and arenas. */
#include "lib/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct holding {
    struct holding *older;
    void *resource;
    void (*release)(void *);
};

struct arena {
    struct holding *newest;
};

void *memory_checked(void *allocated)
{
    if (!allocated) {
        (void)fputs("out of memory; raise this process's memory limit\n", stderr);
        abort();
    }
    return allocated;
}

void *memory_alloc(size_t size)
{
    return memory_checked(calloc(1, size ? size : 1));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return memory_checked(reallocarray(memory, count ? count : 1, size));
}

char *memory_copy_text(const char *text)
{
    return memory_checked(strdup(text));
}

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
