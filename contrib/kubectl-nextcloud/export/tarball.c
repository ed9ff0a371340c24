/* The sums wait in a temporary file. */
#include "contrib/kubectl-nextcloud/export/tarball.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "contrib/kubectl-nextcloud/export/tar_writer.h"
#include "lib/base/digest.h"
#include "lib/base/text.h"

enum { BLOCK = 64 << 10 };

struct tarball {
    struct tar_writer *writer;
    FILE *sums;
    struct arena *file; /* of the two below; NULL unless a file is being written */
    const char *path;
    struct digest_stream *digest;
};

static bool write_out(void *destination, const char *bytes, size_t length, struct error *error)
{
    return destination_write(destination, bytes, length, error);
}

static void release(void *resource)
{
    struct tarball *tarball = resource;

    arena_free(tarball->file);
    if (tarball->sums)
        (void)fclose(tarball->sums);
}

static bool cannot_keep_sums(struct error *error)
{
    return fail(error, "cannot keep the checksums in " P_tmpdir ": %s", strerror(errno));
}

struct tarball *tarball_open(struct arena *arena, struct destination *destination, bool compresses,
                             struct error *error)
{
    struct tarball *tarball = arena_alloc(arena, sizeof *tarball);

    *tarball = (struct tarball){.sums = tmpfile()};
    arena_keep(arena, tarball, release);
    if (tarball->sums || cannot_keep_sums(error))
        tarball->writer =
            tar_writer_new(arena, compresses ? TAR_GZIP : TAR_PLAIN, write_out, destination, error);
    return tarball->writer ? tarball : NULL;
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

bool tarball_begin(void *context, const struct entry *entry, struct error *error)
{
    struct tarball *tarball = context;

    if (!end_file(tarball, error) || !tar_writer_begin(tarball->writer, entry, error))
        return false;
    if (entry->type != ENTRY_FOLDER) {
        tarball->file = arena_new();
        tarball->path = text_copy(tarball->file, entry->path, strlen(entry->path));
        tarball->digest = digest_stream_new(tarball->file);
    }
    return true;
}

bool tarball_write(void *context, const void *bytes, size_t length, struct error *error)
{
    struct tarball *tarball = context;

    digest_stream_add(tarball->digest, bytes, length);
    return tar_writer_write(tarball->writer, bytes, length, error);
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
    if (!tar_writer_begin(tarball->writer, &entry, error))
        return false;
    for (size_t length; (length = fread(piece, 1, sizeof piece, tarball->sums)) > 0;)
        if (!tar_writer_write(tarball->writer, piece, length, error))
            return false;
    return !ferror(tarball->sums) || cannot_keep_sums(error);
}

bool tarball_finish(struct tarball *tarball, struct error *error)
{
    return end_file(tarball, error) && add_sums(tarball, error) &&
           tar_writer_finish(tarball->writer, error);
}
