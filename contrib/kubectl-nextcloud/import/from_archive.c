/* The program stays in the C locale, where libarchive hands names on as the bytes that they are. */
#include "contrib/kubectl-nextcloud/import/from_archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/import/layout.h"
#include "contrib/kubectl-nextcloud/import/local_file.h"
#include "lib/base/text.h"

enum { PIECE = 64 << 10, TAR_BLOCK = 512 };

struct reading {
    struct local_file *file;
    struct error file_error; /* libarchive would put its own words in the place of these */
    struct archive *archive;
    la_int64_t length, filled; /* of what has been read, and up to its last byte that is not 0 */
    char last[256], piece[PIECE];
};

static la_ssize_t read_file(struct archive *archive, void *context, const void **bytes_r)
{
    struct reading *reading = context;
    size_t length;

    if (!local_file_read(reading->file, bytes_r, &length, &reading->file_error))
        return -1;
    size_t filled = length;
    while (filled && !((const char *)*bytes_r)[filled - 1])
        filled--;
    if (filled)
        reading->filled = reading->length + (la_int64_t)filled;
    reading->length += (la_int64_t)length;
    return (la_ssize_t)length;
}

static bool fail_as_archive(const struct reading *reading, struct error *error)
{
    const char *cause = text_or(archive_error_string(reading->archive), "it ends too early");

    if (*reading->file_error.text)
        return fail(error, "%s", reading->file_error.text);
    if (!*reading->last)
        return fail(error, "it is no tar archive (%s); give one, or unpack it and give the folder",
                    cause);
    return fail(error, "it is damaged or cut at or after \"%s\" (%s); copy it again", reading->last,
                cause);
}

static bool pour_member(struct reading *reading, struct intake *intake, struct error *error)
{
    while (intake_awaits_bytes(intake)) {
        la_ssize_t length = archive_read_data(reading->archive, reading->piece, PIECE);
        if (length <= 0)
            return fail_as_archive(reading, error);
        if (!intake_write(intake, reading->piece, (size_t)length, error))
            return false;
    }
    return true;
}

static bool check_type(struct archive_entry *member, const char *path, struct error *error)
{
    const char *target = text_or(archive_entry_hardlink(member), archive_entry_symlink(member));

    if (target)
        return fail(error,
                    "\"%.300s\" is a link to \"%.300s\"; remove it, or pack the archive with "
                    "--dereference --hard-dereference",
                    path, target);
    return archive_entry_filetype(member) == AE_IFREG ||
           archive_entry_filetype(member) == AE_IFDIR ||
           fail(error, "\"%.300s\" is a device, a pipe or a socket; remove it", path);
}

static bool take_member(struct reading *reading, struct archive_entry *member, const char *top,
                        struct intake *intake, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *path = layout_clean(arena, text_or(archive_entry_pathname(member), ""), error);

    if (!path || !check_type(member, path, error))
        return false;
    (void)snprintf(reading->last, sizeof reading->last, "%s", *path ? path : ".");
    if (!*path || text_equal(path, top))
        return true;
    /* What lies beside that folder, such as a dump, counts as if it lay in it. */
    if (*top && text_starts_with(path, top) && path[strlen(top)] == '/')
        path += strlen(top) + 1;
    struct entry entry = {archive_entry_filetype(member) == AE_IFDIR ? ENTRY_FOLDER : ENTRY_FILE,
                          path, archive_entry_size(member), archive_entry_mtime(member)};
    return intake_begin(intake, &entry, error) && pour_member(reading, intake, error);
}

static void free_archive(void *archive)
{
    (void)archive_read_free(archive);
}

static bool open_archive(struct reading *reading)
{
    struct archive *archive = reading->archive;

    /* A filter that this libarchive lacks is a warning, and matters only to who uses it. */
    return archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           archive_read_support_filter_bzip2(archive) >= ARCHIVE_WARN &&
           archive_read_support_filter_xz(archive) >= ARCHIVE_WARN &&
           archive_read_support_filter_zstd(archive) >= ARCHIVE_WARN &&
           archive_read_open(archive, reading, NULL, read_file, NULL) == ARCHIVE_OK;
}

/*
 * libarchive is content with an archive that stops between two members. And it takes a header that
 * was zeroed for the end, so nothing but padding may follow that.
 */
static bool check_end(struct reading *reading, struct error *error)
{
    la_int64_t end = archive_read_header_position(reading->archive);
    bool is_plain = archive_filter_code(reading->archive, 0) == ARCHIVE_FILTER_NONE;

    if (archive_filter_bytes(reading->archive, 0) - end < TAR_BLOCK)
        return fail(error, "it is cut after \"%s\"; copy it again", reading->last);
    const void *bytes;
    for (la_ssize_t length; (length = read_file(reading->archive, reading, &bytes));)
        if (length < 0)
            return fail_as_archive(reading, error);
    return !is_plain || reading->filled <= end ||
           fail(error, "it is damaged after \"%s\": it goes on past its end; copy it again",
                reading->last);
}

bool from_archive_read(const char *file, const char *top, struct intake *intake,
                       struct error *error)
{
    SCOPED_ARENA(arena);
    struct reading *reading = arena_alloc(arena, sizeof *reading);
    struct archive_entry *member;
    struct stat about;

    reading->file = local_file_open(arena, file, true, &about, error);
    if (!reading->file)
        return false;
    reading->archive = arena_keep(arena, memory_checked(archive_read_new()), free_archive);
    if (!open_archive(reading))
        return fail_as_archive(reading, error);
    for (;;) {
        int outcome = archive_read_next_header(reading->archive, &member);
        if (outcome == ARCHIVE_EOF)
            return check_end(reading, error);
        bool is_not_ascii = outcome == ARCHIVE_WARN && archive_errno(reading->archive) == EILSEQ;
        if (outcome != ARCHIVE_OK && !is_not_ascii)
            return fail_as_archive(reading, error);
        if (!take_member(reading, member, top, intake, error))
            return false;
    }
}
