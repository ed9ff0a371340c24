/* Digests of text. */
#pragma once

#include "lib/base/arena.h"

/* The first 128 bits of SHA-256, as hexadecimal. */
const char *digest_text(struct arena *arena, const char *text);

/* The whole HMAC-SHA256, as hexadecimal. */
const char *digest_hmac_sha256(struct arena *arena, const char *key, const char *text);

const char *digest_sha1_hex(struct arena *arena, const char *text);
const char *digest_sha1_base64(struct arena *arena, const char *text);
