/* Text that only the holder of a key can read or have written: AES-256-GCM, in base64. */
#pragma once

#include "lib/base/arena.h"

/* `key` is any text that cannot be guessed. */
const char *seal_text(struct arena *arena, const char *key, const char *text);

/* NULL if it was sealed under another key, or has been changed. */
const char *seal_open(struct arena *arena, const char *key, const char *sealed);
