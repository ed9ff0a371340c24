/* GNU's format takes names of any length as bytes, and files of any size. */
#include "contrib/kubectl-nextcloud/export/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include "lib/base/text.h"

enum { PIECE = 64 << 10, WWW_DATA = 33, FOLDER_MODE = 0750, FILE_MODE = 0640 };

struct tar_writer {
    struct archive *archive;
    tar_writer_sink *sink; /* NULL once it has failed, or is given up */
    void *context;
    struct error sink_error;
};

/* libarchive would leak its buffer if this failed while it closes, so failure is told apart. */
static la_ssize_t write_out(struct archive *archive, void *context, const void *bytes,
                            size_t length)
{
    struct tar_writer *writer = context;

    if (writer->sink && !writer->sink(writer->context, bytes, length, &writer->sink_error))
        writer->sink = NULL;
    return (la_ssize_t)length;
}

static bool check(const struct tar_writer *writer, bool succeeded, struct error *error)
{
    if (!writer->sink) {
        *error = writer->sink_error;
        return false;
    }
    return succeeded || fail(error, "cannot write the archive: %s",
                             text_or(archive_error_string(writer->archive), "a file has grown"));
}

static void free_writer(void *resource)
{
    struct tar_writer *writer = resource;

    writer->sink = NULL;
    (void)archive_write_free(writer->archive);
}

/* Users are paused while it is written, so the level is the fastest. */
static bool add_gzip(struct archive *archive)
{
    return archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
           archive_write_set_options(archive, "compression-level=1") == ARCHIVE_OK;
}

struct tar_writer *tar_writer_new(struct arena *arena, enum tar_compression compression,
                                  tar_writer_sink *sink, void *context, struct error *error)
{
    struct tar_writer *writer = arena_alloc(arena, sizeof *writer);
    struct archive *archive = memory_checked(archive_write_new());

    *writer = (struct tar_writer){archive, sink, context};
    arena_keep(arena, writer, free_writer);
    bool is_open = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                   (compression == TAR_PLAIN || add_gzip(archive)) &&
                   archive_write_set_bytes_per_block(archive, PIECE) == ARCHIVE_OK &&
                   archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                   archive_write_open(archive, writer, NULL, write_out, NULL) == ARCHIVE_OK;
    return check(writer, is_open, error) ? writer : NULL;
}

bool tar_writer_begin(struct tar_writer *writer, const struct entry *entry, struct error *error)
{
    struct archive_entry *member = memory_checked(archive_entry_new());
    bool is_folder = entry->type == ENTRY_FOLDER;

    archive_entry_set_pathname(member, entry->path);
    archive_entry_set_filetype(member, is_folder ? AE_IFDIR : AE_IFREG);
    archive_entry_set_perm(member, is_folder ? FOLDER_MODE : FILE_MODE);
    archive_entry_set_size(member, is_folder ? 0 : entry->size);
    archive_entry_set_mtime(member, entry->mtime > 0 ? entry->mtime : 0, 0);
    archive_entry_set_uid(member, WWW_DATA);
    archive_entry_set_gid(member, WWW_DATA);
    archive_entry_set_uname(member, "www-data");
    archive_entry_set_gname(member, "www-data");
    int outcome = archive_write_header(writer->archive, member);
    archive_entry_free(member);
    return check(writer, outcome == ARCHIVE_OK, error);
}

bool tar_writer_write(void *context, const void *bytes, size_t length, struct error *error)
{
    struct tar_writer *writer = context;

    return !length ||
           check(writer, archive_write_data(writer->archive, bytes, length) == (la_ssize_t)length,
                 error);
}

bool tar_writer_finish(struct tar_writer *writer, struct error *error)
{
    return check(writer, archive_write_close(writer->archive) == ARCHIVE_OK, error);
}
