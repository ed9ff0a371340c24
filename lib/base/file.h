/* Files. Errors name the path. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"

/* A whole text file of at most 16 MiB. */
const char *file_read(struct arena *arena, const char *path, struct error *error);

/* A file that exists only in memory, so that a secret in it touches no disk; -1 on failure. */
int file_in_memory(struct arena *arena, const char *content, struct error *error);

/* From its start, a descriptor's text, cut at `limit` bytes. */
const char *file_read_back(struct arena *arena, int descriptor, size_t limit, struct error *error);
