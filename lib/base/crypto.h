/* Digests, randomness and base64, from libcrypto. A failure of libcrypto ends the process. */
#pragma once

#include <stddef.h>

#include "lib/base/memory.h"

/* The first 128 bits of SHA-256, as hexadecimal. */
const char *digest_text(struct arena *arena, const char *text);
const char *digest_sha1_hex(struct arena *arena, const char *text);
const char *digest_sha1_base64(struct arena *arena, const char *text);

void random_fill(void *bytes, size_t length);
double random_fraction(void); /* at least 0, less than 1 */

/* Lower-case letters and digits, which are safe in a name, a URL, a flag and an ini file. */
const char *random_text(struct arena *arena, size_t length);

const char *base64_encode(struct arena *arena, const void *bytes, size_t length);

/* NULL if `text` is not base64. The result ends in a NUL; `length_r` may be NULL. */
const char *base64_decode(struct arena *arena, const char *text, size_t *length_r);
