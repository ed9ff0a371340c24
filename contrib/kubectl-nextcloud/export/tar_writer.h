/* Writing a tar of files and folders, for an export or for the Job that takes an import. */
#pragma once

#include "contrib/kubectl-nextcloud/export/entry.h"
#include "lib/base/arena.h"

struct tar_writer;

enum tar_compression { TAR_PLAIN, TAR_GZIP };

typedef bool tar_writer_sink(void *context, const char *bytes, size_t length, struct error *error);

/* Unless it is finished, nothing more is written when the arena dies. Each fails as the sink does.
 */
struct tar_writer *tar_writer_new(struct arena *arena, enum tar_compression compression,
                                  tar_writer_sink *sink, void *context, struct error *error);

/* After a member's start come exactly its bytes. */
bool tar_writer_begin(struct tar_writer *writer, const struct entry *entry, struct error *error);
bool tar_writer_write(void *writer, const void *bytes, size_t length, struct error *error);
bool tar_writer_finish(struct tar_writer *writer, struct error *error);
