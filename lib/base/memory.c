/* Allocation that cannot fail. */
#include "lib/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
