/* GNU tar's format, in which a name is bytes of any length. The sums wait in a temporary file. */
#include "contrib/kubectl-nextcloud/export/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"

enum { BLOCK = 64 << 10, WWW_DATA = 33, FILE_MODE = 0640, FOLDER_MODE = 0750 };

struct tarball {
    struct archive *archive;
    struct destination *destination;
    struct error trouble; /* of the destination, which libarchive cannot pass on */
    bool is_abandoned;

    FILE *sums;
    struct arena *file; /* of the two below; NULL unless a file is being written */
    const char *path;
    struct digest_stream *digest;
};

static la_ssize_t on_write(struct archive *archive, void *context, const void *bytes, size_t length)
{
    struct tarball *tarball = context;

    return !tarball->is_abandoned &&
                   destination_write(tarball->destination, bytes, length, &tarball->trouble)
               ? (la_ssize_t)length
               : -1;
}

static bool explain(const struct tarball *tarball, struct error *error)
{
    if (*tarball->trouble.text)
        return fail(error, "%s", tarball->trouble.text);
    return fail(error, "cannot write the archive: %s",
                text_or(archive_error_string(tarball->archive), strerror(errno)));
}

static void release(void *resource)
{
    struct tarball *tarball = resource;

    tarball->is_abandoned = true;
    (void)archive_write_free(tarball->archive);
    arena_free(tarball->file);
    if (tarball->sums)
        (void)fclose(tarball->sums);
}

/* Users are paused while it is written, so the compression is the fastest. */
static bool set_up(struct tarball *tarball, bool compresses)
{
    struct archive *archive = tarball->archive;

    return archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
           (!compresses ||
            (archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
             archive_write_set_options(archive, "compression-level=1") == ARCHIVE_OK)) &&
           archive_write_set_bytes_per_block(archive, BLOCK) == ARCHIVE_OK &&
           archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
           archive_write_open(archive, tarball, NULL, on_write, NULL) == ARCHIVE_OK;
}

static bool cannot_keep_sums(struct error *error)
{
    return fail(error, "cannot keep the checksums in " P_tmpdir ": %s", strerror(errno));
}

struct tarball *tarball_open(struct arena *arena, struct destination *destination, bool compresses,
                             struct error *error)
{
    struct tarball *tarball = arena_alloc(arena, sizeof *tarball);

    *tarball = (struct tarball){.archive = memory_checked(archive_write_new()),
                                .destination = destination};
    arena_keep(arena, tarball, release);
    tarball->sums = tmpfile();
    return (tarball->sums || cannot_keep_sums(error)) &&
                   (set_up(tarball, compresses) || explain(tarball, error))
               ? tarball
               : NULL;
}

/* As sha256sum writes it. A failed write shows in ferror(). */
static void print_sum(FILE *sums, const char *sum, const char *path)
{
    if (strpbrk(path, "\\\n\r"))
        (void)fputc('\\', sums);
    (void)fprintf(sums, "%s  ", sum);
    for (; *path; path++) {
        const char *escape = *path == '\\'   ? "\\\\"
                             : *path == '\n' ? "\\n"
                             : *path == '\r' ? "\\r"
                                             : NULL;
        (void)(escape ? fputs(escape, sums) : fputc(*path, sums));
    }
    (void)fputc('\n', sums);
}

static bool end_file(struct tarball *tarball, struct error *error)
{
    if (!tarball->file)
        return true;
    print_sum(tarball->sums, digest_stream_finish(tarball->file, tarball->digest), tarball->path);
    arena_free(tarball->file);
    tarball->file = NULL;
    return !ferror(tarball->sums) || cannot_keep_sums(error);
}

static bool write_header(struct tarball *tarball, const struct entry *entry, struct error *error)
{
    struct archive_entry *header = memory_checked(archive_entry_new());

    archive_entry_copy_pathname(header, entry->path);
    archive_entry_set_mode(header, entry->type == ENTRY_FOLDER ? AE_IFDIR | FOLDER_MODE
                                                               : AE_IFREG | FILE_MODE);
    archive_entry_set_size(header, entry->size);
    archive_entry_set_mtime(header, entry->mtime, 0);
    archive_entry_set_uid(header, WWW_DATA);
    archive_entry_set_gid(header, WWW_DATA);
    archive_entry_set_uname(header, "www-data");
    archive_entry_set_gname(header, "www-data");
    int result = archive_write_header(tarball->archive, header);
    archive_entry_free(header);
    return result == ARCHIVE_OK || explain(tarball, error);
}

bool tarball_begin(void *context, const struct entry *entry, struct error *error)
{
    struct tarball *tarball = context;

    if (!end_file(tarball, error) || !write_header(tarball, entry, error))
        return false;
    if (entry->type != ENTRY_FOLDER) {
        tarball->file = arena_new();
        tarball->path = text_copy(tarball->file, entry->path, strlen(entry->path));
        tarball->digest = digest_stream_new(tarball->file);
    }
    return true;
}

static bool write_data(struct tarball *tarball, const void *bytes, size_t length,
                       struct error *error)
{
    return archive_write_data(tarball->archive, bytes, length) == (la_ssize_t)length ||
           explain(tarball, error);
}

bool tarball_write(void *context, const void *bytes, size_t length, struct error *error)
{
    struct tarball *tarball = context;

    digest_stream_add(tarball->digest, bytes, length);
    return write_data(tarball, bytes, length, error);
}

bool tarball_add_text(struct tarball *tarball, const char *path, const char *text,
                      struct error *error)
{
    const struct entry entry = {ENTRY_FILE, path, (long)strlen(text), time(NULL)};
    return tarball_begin(tarball, &entry, error) &&
           tarball_write(tarball, text, strlen(text), error);
}

static bool add_sums(struct tarball *tarball, struct error *error)
{
    const struct entry entry = {ENTRY_FILE, "SHA256SUMS", ftell(tarball->sums), time(NULL)};
    char piece[BLOCK];

    if (entry.size < 0 || fseek(tarball->sums, 0, SEEK_SET) != 0)
        return cannot_keep_sums(error);
    if (!write_header(tarball, &entry, error))
        return false;
    for (size_t length; (length = fread(piece, 1, sizeof piece, tarball->sums)) > 0;)
        if (!write_data(tarball, piece, length, error))
            return false;
    return !ferror(tarball->sums) || cannot_keep_sums(error);
}

bool tarball_finish(struct tarball *tarball, struct error *error)
{
    if (!end_file(tarball, error) || !add_sums(tarball, error))
        return false;
    return (archive_write_close(tarball->archive) == ARCHIVE_OK && !*tarball->trouble.text) ||
           explain(tarball, error);
}
