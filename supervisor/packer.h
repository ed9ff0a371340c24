/*
 * Compression for the cache. Objects of one kind are much alike, so each is deflated against an
 * earlier one, its model, and keeps about a fifth of its size. A failure of zlib ends the
 * process.
 */
#pragma once

#include "lib/base/arena.h"

/* Text in packed form, which may be copied. It refers to its packer's models, and must not outlive
 * them. */
struct packed;

/* One for each kind. Zero it. */
struct packer {
    struct model *newest;
};

/* `key` holds words that the text is likely to repeat. Unpacking needs the same. */
const struct packed *packer_pack(struct arena *arena, struct packer *packer, const char *key,
                                 const char *text);
const char *packer_unpack(struct arena *arena, const char *key, const struct packed *packed);

/* In bytes. */
size_t packer_size(const struct packed *packed);

void packer_clear(struct packer *packer);
