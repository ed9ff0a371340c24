/* Writing the tar that the operator's Job unpacks. It holds nothing but files and folders. */
#pragma once

#include "contrib/kubectl-nextcloud/export/entry.h"
#include "lib/base/arena.h"

struct packer;

typedef bool packer_sink(void *context, const char *bytes, size_t length, struct error *error);

/* Unless it is finished, nothing more is written when the arena dies. Each fails as the sink does.
 */
struct packer *packer_new(struct arena *arena, packer_sink *sink, void *context,
                          struct error *error);

/* After a member's start come exactly its bytes. */
bool packer_begin(struct packer *packer, const struct entry *entry, struct error *error);
bool packer_write(void *packer, const void *bytes, size_t length, struct error *error);
bool packer_finish(struct packer *packer, struct error *error);
