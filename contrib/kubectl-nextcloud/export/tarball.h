/* Entries as a tar archive, whose last member is SHA256SUMS. Memory does not grow with their
 * number. */
#pragma once

#include "contrib/kubectl-nextcloud/export/destination.h"
#include "contrib/kubectl-nextcloud/export/entry.h"

struct tarball;

/* An archive that is not finished when the arena dies gets no end, and no sums. */
struct tarball *tarball_open(struct arena *arena, struct destination *destination, bool compresses,
                             struct error *error);

/* These two are an entry_sink. */
bool tarball_begin(void *tarball, const struct entry *entry, struct error *error);
bool tarball_write(void *tarball, const void *bytes, size_t length, struct error *error);

bool tarball_add_text(struct tarball *tarball, const char *path, const char *text,
                      struct error *error);
bool tarball_finish(struct tarball *tarball, struct error *error);
