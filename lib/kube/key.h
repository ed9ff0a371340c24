/* Where an object is. A key is "namespace/name", or the name alone where there is no namespace. */
#pragma once

#include "lib/base/arena.h"

struct address {
    const char *namespace, *name;
};

const char *key_join(struct arena *arena, const char *namespace, const char *name);

/* NULL gives an address without a name, at which nothing is ever found. */
struct address key_split(struct arena *arena, const char *key);
