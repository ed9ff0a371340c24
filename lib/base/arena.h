/*
 * Arenas. There is one rule of ownership: what a function returns belongs to the arena that it was
 * given, and dies with that arena. A job's arena dies with the job.
 */
#pragma once

#include "lib/base/memory.h"

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull)); /* zeroed */

/* Returns `resource`, and has `release` called on it when the arena dies: newest first. */
void *arena_keep(struct arena *arena, void *resource, void (*release)(void *));

/* Returns `descriptor`, and closes it when the arena dies. A negative one only passes through. */
int arena_keep_descriptor(struct arena *arena, int descriptor);

/* Declares an arena that dies at the end of the enclosing block. */
#define SCOPED_ARENA(name) \
    struct arena *const name __attribute__((cleanup(arena_leave_scope))) = arena_new()
void arena_leave_scope(struct arena *const *arena);
