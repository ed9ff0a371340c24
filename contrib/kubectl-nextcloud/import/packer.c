/* GNU's format takes names of any length as bytes, and files of any size. */
#include "contrib/kubectl-nextcloud/import/packer.h"

#include <archive.h>
#include <archive_entry.h>

#include "lib/base/text.h"

enum { PIECE = 64 << 10, FOLDER_MODE = 0755, FILE_MODE = 0644 };

struct packer {
    struct archive *archive;
    packer_sink *sink; /* NULL once it has failed, or is given up */
    void *context;
    struct error sink_error;
};

/* libarchive would leak its buffer if this failed while it closes, so failure is told apart. */
static la_ssize_t write_out(struct archive *archive, void *context, const void *bytes,
                            size_t length)
{
    struct packer *packer = context;

    if (packer->sink && !packer->sink(packer->context, bytes, length, &packer->sink_error))
        packer->sink = NULL;
    return (la_ssize_t)length;
}

static bool check(const struct packer *packer, bool succeeded, struct error *error)
{
    if (!packer->sink) {
        *error = packer->sink_error;
        return false;
    }
    return succeeded || fail(error, "cannot pack the upload: %s",
                             text_or(archive_error_string(packer->archive), "a file has grown"));
}

static void free_packer(void *resource)
{
    struct packer *packer = resource;

    packer->sink = NULL;
    (void)archive_write_free(packer->archive);
}

struct packer *packer_new(struct arena *arena, packer_sink *sink, void *context,
                          struct error *error)
{
    struct packer *packer = arena_alloc(arena, sizeof *packer);
    struct archive *archive = memory_checked(archive_write_new());

    *packer = (struct packer){archive, sink, context};
    arena_keep(arena, packer, free_packer);
    bool is_open = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                   archive_write_set_bytes_per_block(archive, PIECE) == ARCHIVE_OK &&
                   archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                   archive_write_open(archive, packer, NULL, write_out, NULL) == ARCHIVE_OK;
    return check(packer, is_open, error) ? packer : NULL;
}

bool packer_begin(struct packer *packer, const struct entry *entry, struct error *error)
{
    struct archive_entry *member = memory_checked(archive_entry_new());
    bool is_folder = entry->type == ENTRY_FOLDER;

    archive_entry_set_pathname(member, entry->path);
    archive_entry_set_filetype(member, is_folder ? AE_IFDIR : AE_IFREG);
    archive_entry_set_perm(member, is_folder ? FOLDER_MODE : FILE_MODE);
    archive_entry_set_size(member, is_folder ? 0 : entry->size);
    archive_entry_set_mtime(member, entry->mtime > 0 ? entry->mtime : 0, 0);
    int outcome = archive_write_header(packer->archive, member);
    archive_entry_free(member);
    return check(packer, outcome == ARCHIVE_OK, error);
}

bool packer_write(void *context, const void *bytes, size_t length, struct error *error)
{
    struct packer *packer = context;

    return !length ||
           check(packer, archive_write_data(packer->archive, bytes, length) == (la_ssize_t)length,
                 error);
}

bool packer_finish(struct packer *packer, struct error *error)
{
    return check(packer, archive_write_close(packer->archive) == ARCHIVE_OK, error);
}
