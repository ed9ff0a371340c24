/* Base64, with padding. */
#pragma once

#include "lib/base/arena.h"

const char *base64_encode(struct arena *arena, const void *bytes, size_t length);

/* NULL if `text` is not base64. The result ends in a NUL; `length_r` may be NULL. */
const char *base64_decode(struct arena *arena, const char *text, size_t *length_r);
