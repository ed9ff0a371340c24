/*
 * Memory. Allocation succeeds or ends the process, so no caller checks for it.
 *
 * There is one rule of ownership: what a function returns belongs to the arena that it was given,
 * and dies with that arena. A job's arena dies with the job. Only the supervisor's long-lived
 * tables use memory_alloc() and free() directly.
 */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define array_each(item, array) \
    for (__typeof__(&(array)[0]) item = (array); (item) < (array) + COUNT_OF(array); (item)++)

/* Returns what another library allocated, or ends the process if that is NULL. */
void *memory_checked(void *allocated) __attribute__((returns_nonnull));
void *memory_alloc(size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_text(const char *text) __attribute__((returns_nonnull));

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
