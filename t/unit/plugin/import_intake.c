/* Archives as import reads them: what it sends on, and which it refuses. */
#include "t/unit/harness.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

#include "contrib/kubectl-nextcloud/import/from_archive.h"
#include "contrib/kubectl-nextcloud/import/intake.h"
#include "lib/base/buffer.h"
#include "lib/base/digest.h"

#define CONFIG                                                                              \
    "<?php $CONFIG = ['version' => '33.0.2.2', 'dbtype' => 'sqlite3', 'instanceid' => 'i'," \
    " 'secret' => 's', 'passwordsalt' => 'p'];"
#define ROWS                                                       \
    "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n"               \
    "CREATE TABLE oc_appconfig (configvalue, appid, configkey);\n" \
    "INSERT INTO oc_appconfig VALUES('a;\nb','x','y'),('yes','deck','enabled');\n"
#define ODD_NAME "data/u/e\xcc\x81 \xff\\\n"

enum { MODIFIED = 1234567890, BLOCK = 512 };

/* A file, unless `type` says otherwise. A link's content is its target; NULL leaves a member out.
 */
struct member {
    const char *path, *content;
    unsigned type;
    bool is_hard_link;
};

static const struct member usual[] = {
    {"export.json", "{\"format\": 1}"},
    {"./config/config.php", "\xef\xbb\xbf" CONFIG},
    {"data/", "", AE_IFDIR},
    {"data/.ncdata", ""},
    {ODD_NAME, "a user's words"},
    {"apps/files/appinfo/info.xml", "shipped"},
    {"apps/deck/appinfo/info.xml", "fetched"},
    {"README.txt", "steps"},
    {"nextcloud-sqlbkp.bak", ROWS "COMMIT;\n"},
};

static void add(struct archive *archive, const struct member *member)
{
    struct archive_entry *entry = archive_entry_new();
    size_t size = member->type || member->is_hard_link ? 0 : strlen(member->content);

    archive_entry_set_pathname(entry, member->path);
    archive_entry_set_mode(entry, (member->type ? member->type : AE_IFREG) | 04777);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, MODIFIED, 0);
    if (member->type == AE_IFLNK)
        archive_entry_set_symlink(entry, member->content);
    if (member->is_hard_link)
        archive_entry_set_hardlink(entry, member->content);
    expect(archive_write_header(archive, entry) >= ARCHIVE_WARN);
    expect_number(archive_write_data(archive, member->content, size), size);
    archive_entry_free(entry);
}

static const char *line_of_sum(struct arena *arena, const struct member *member)
{
    struct digest_stream *sum = digest_stream_new(arena);
    bool is_odd = text_equal(member->path, ODD_NAME);

    digest_stream_add(sum, member->content, strlen(member->content));
    return text_format(arena, "%s%s  %s\n", is_odd ? "\\" : "", digest_stream_finish(arena, sum),
                       is_odd ? "data/u/e\xcc\x81 \xff\\\\\\n" : member->path);
}

/* The usual members, with `change` in the place of its namesake or else after them. */
static const char *make_archive(struct arena *arena, struct member change, bool is_export,
                                bool is_packed)
{
    const char *file = scratch_file("archive", ""), *sums = "";
    struct archive *archive = archive_write_new();

    expect(archive_write_set_format_pax_restricted(archive) == ARCHIVE_OK &&
           (!is_packed || archive_write_add_filter_gzip(archive) == ARCHIVE_OK) &&
           archive_write_open_filename(archive, file) == ARCHIVE_OK);
    for (const struct member *member = usual + !is_export; member < usual + COUNT_OF(usual);
         member++) {
        bool is_changed = text_equal(member->path, change.path);
        if (!is_changed || change.content)
            add(archive, is_changed ? &change : member);
        change.path = is_changed ? NULL : change.path;
        sums = member->type ? sums : text_format(arena, "%s%s", sums, line_of_sum(arena, member));
    }
    if (change.path && change.content)
        add(archive, &change);
    if (is_export && !text_equal(change.path, "SHA256SUMS"))
        add(archive, &(struct member){"SHA256SUMS", sums});
    expect(archive_write_free(archive) == ARCHIVE_OK);
    return file;
}

static bool go_on(void *context, long bytes, struct error *error)
{
    return true;
}

static bool take_in(struct arena *arena, const char *file, struct tar_writer *writer,
                    struct survey *survey_r, struct error *error)
{
    struct intake *intake =
        intake_new(arena, &(struct intake_options){writer, .report = go_on}, error);

    /* As with --apps, which no SHA256SUMS knows of. */
    expect(writer || intake_begin(intake, &(struct entry){ENTRY_FILE, "apps/more/x"}, error));
    intake_start_summing(intake);
    return from_archive_read(file, "", intake, error) && intake_finish(intake, survey_r, error);
}

static void expect_refusal(const char *file, const char *words)
{
    SCOPED_ARENA(arena);
    struct error error = {0};
    struct survey survey;

    expect(!take_in(arena, file, NULL, &survey, &error));
    expect_mention(error.text, words);
}

static bool collect(void *buffer, const char *bytes, size_t length, struct error *error)
{
    return buffer_append(buffer, bytes, length);
}

/* "PATH=START;" for each member. */
static const char *list_upload(struct arena *arena, const struct buffer *tar)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    const char *list = "";

    expect(archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           archive_read_open_memory(archive, tar->bytes, tar->length) == ARCHIVE_OK);
    while (archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        char start[7] = "";
        const char *path = archive_entry_pathname(entry);
        expect(archive_read_data(archive, start, sizeof start - 1) >= 0);
        expect_number(archive_entry_perm(entry) & 07022, 0);
        expect(text_starts_with(path, "database/") || archive_entry_mtime(entry) == MODIFIED);
        list = text_format(arena, "%s%s=%s;", list, path, start);
    }
    expect(archive_read_free(archive) == ARCHIVE_OK);
    return list;
}

TEST(an_export_is_sent_on_with_its_names_and_times)
{
    struct buffer *tar = buffer_new(arena, 1 << 20);
    struct tar_writer *writer = tar_writer_new(arena, TAR_PLAIN, collect, tar, error);
    struct survey survey = {0};

    expect(take_in(arena, make_archive(arena, (struct member){0}, true, true), writer, &survey,
                   error) &&
           tar_writer_finish(writer, error));
    expect_text(error->text, "");
    expect_text(list_upload(arena, tar),
                "config/config.php=<?php ;data/=;data/.ncdata=;" ODD_NAME "=a user;"
                "custom_apps/deck/appinfo/info.xml=fetche;database/dump.db=SQLite;");
    expect(
        take_in(arena, make_archive(arena, (struct member){0}, true, false), NULL, &survey, error));
    expect_text(survey.version, "33.0.2");
    expect_json(survey.apps, "{deck: true}");
    expect_json(survey.with_code, "{deck: true}");
}

TEST(an_archive_that_is_unsafe_or_incomplete_is_refused_by_name)
{
    static const struct {
        struct member change;
        const char *expected;
    } rows[] = {
        {{"/tmp/x", "x"}, "\"/tmp/x\" is an absolute path"},
        {{"data/../../x", "x"}, "\"data/../../x\" has \"..\""},
        {{"data/l", "../..", AE_IFLNK}, "\"data/l\" is a link to \"../..\""},
        {{"other", "/x", .is_hard_link = true}, "\"other\" is a link to \"/x\""},
        {{"data/d", "", AE_IFCHR}, "\"data/d\" is a device"},
        {{"data/u", "x"}, "\"data/u\" comes twice"},
        {{"data/.ncdata/x", "x"}, "\"data/.ncdata\" comes twice"},
        {{"data//.ncdata", "x"}, "\"data/.ncdata\" comes twice"},
        {{"custom_apps/deck/appinfo/info.xml", "x"}, "both apps and custom_apps"},
        {{"data/.ncdata"}, "no .ncdata"},
        {{"./config/config.php"}, "no config/config.php"},
        {{"old.sql", ROWS "COMMIT;"}, "old.sql: it is a second dump"},
        {{"nextcloud-sqlbkp.bak"}, "lacks SQLite's file owncloud.db"},
        {{"nextcloud-sqlbkp.bak", ""}, "it is empty"},
        {{"nextcloud-sqlbkp.bak", ROWS}, "it is cut"},
        {{"nextcloud-sqlbkp.bak", ROWS "COMMIT; ATTACH '' AS other;"}, "attached"},
        {{"nextcloud-sqlbkp.bak", "PGDMP\x01"}, "pg_restore"},
        {{"nextcloud-sqlbkp.bak", "\xff\xfe-"}, "UTF-16"},
        {{"nextcloud-sqlbkp.bak", "\x1f\x8b\x08"}, "compressed"},
        {{"nextcloud-sqlbkp.bak", "pg_dump: error"}, "does not start as a dump does"},
    };

    array_each (row, rows) {
        about(row->expected);
        expect_refusal(make_archive(arena, row->change, false, false), row->expected);
    }
    expect_refusal(scratch_file("text", "no archive"), "no tar archive");
}

TEST(an_export_must_be_as_it_was_written)
{
    static const struct {
        struct member change;
        const char *expected;
    } rows[] = {
        {{"README.txt", "stePs"}, "\"README.txt\" is damaged"},
        {{"README.txt"}, "\"README.txt\" is missing"},
        {{"data/more", "x"}, "\"data/more\" is not in SHA256SUMS"},
        {{"SHA256SUMS"}, "it is cut"},
        {{"SHA256SUMS", "x\n"}, "SHA256SUMS is damaged"},
        {{"export.json", "{\"format\": 2}"}, "update the plugin"},
    };

    array_each (row, rows) {
        about(row->expected);
        expect_refusal(make_archive(arena, row->change, true, false), row->expected);
    }
}

static void overwrite(const char *file, long offset, const void *bytes, size_t length)
{
    FILE *stream = memory_checked(fopen(file, "r+e"));

    expect(fseek(stream, offset, offset < 0 ? SEEK_END : SEEK_SET) == 0 &&
           fwrite(bytes, 1, length, stream) == length);
    expect(fclose(stream) == 0);
}

TEST(an_archive_without_sums_shows_a_cut_and_damage_too)
{
    /* config.php takes two blocks, data/ one and .ncdata one. */
    static const char zeros[BLOCK];
    const char *file = make_archive(arena, (struct member){0}, false, false);
    struct survey survey;

    expect(take_in(arena, file, NULL, &survey, error));
    overwrite(file, 3L * BLOCK, zeros, BLOCK);
    expect_refusal(file, "damaged after \"data\"");
    overwrite(file, 3L * BLOCK, "x", 1);
    expect_refusal(file, "damaged or cut at or after \"data\"");
    expect(truncate(file, 3L * BLOCK) == 0);
    expect_refusal(file, "it is cut after \"data\"");
    expect(truncate(file, BLOCK + 9) == 0);
    expect_refusal(file, "config/config.php");

    file = make_archive(arena, (struct member){0}, false, true);
    overwrite(file, -8, "1234", 4);
    expect_refusal(file, "damaged, as gzip finds");
    expect(truncate(file, 300) == 0);
    expect_refusal(file, "cut, as gzip finds");
}
