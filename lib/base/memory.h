/*
 * Memory. Allocation succeeds or ends the process, so no caller checks for it.
 * Only the supervisor's long-lived tables use memory_alloc() and free(); all else uses arena.h.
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
