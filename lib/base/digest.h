/* Digests of text. */
#pragma once

#include "lib/base/arena.h"

/* The first 128 bits of SHA-256, as hexadecimal. */
const char *digest_text(struct arena *arena, const char *text);

/* The whole HMAC-SHA256, as hexadecimal. */
const char *digest_hmac_sha256(struct arena *arena, const char *key, const char *text);

const char *digest_sha1_hex(struct arena *arena, const char *text);
const char *digest_sha1_base64(struct arena *arena, const char *text);

/* SHA-256 of bytes that come in pieces. It is finished once, which gives it as hexadecimal. */
struct digest_stream *digest_stream_new(struct arena *arena);
void digest_stream_add(struct digest_stream *stream, const void *bytes, size_t length);
const char *digest_stream_finish(struct arena *arena, struct digest_stream *stream);
