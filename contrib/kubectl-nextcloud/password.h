/* New passwords: made up, or given. */
#pragma once

#include <stdio.h>

#include "lib/base/arena.h"
#include "lib/base/error.h"

/* It has letters of both cases, digits and dashes, to pass any of Nextcloud's policies. */
const char *password_make(struct arena *arena);

/* The stream's one line, without a byte order mark or a line break; NULL on failure. */
const char *password_read(struct arena *arena, FILE *stream, struct error *error);
