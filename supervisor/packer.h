/*
 * Compression for the cache. Objects of one kind are much alike, so each is deflated against an
 * earlier one, its model, and keeps about a quarter of its size. A failure of zlib ends the
 * process.
 */
#pragma once

#include "lib/base/arena.h"

/* Text in packed form. It refers to its packer's models, and must not outlive them. */
struct packed;

/* One for each kind. Zero it. */
struct packer {
    struct model *newest;
};

/* The caller frees the result. */
struct packed *packer_pack(struct packer *packer, const char *text);
const char *packer_unpack(struct arena *arena, const struct packed *packed);

void packer_clear(struct packer *packer);
