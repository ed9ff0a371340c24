/* Entries come in any order, so whatever needs two of them waits for the end. */
#include "contrib/kubectl-nextcloud/import/intake.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/import/config_php.h"
#include "contrib/kubectl-nextcloud/import/dump.h"
#include "contrib/kubectl-nextcloud/import/layout.h"
#include "contrib/kubectl-nextcloud/import/ledger.h"
#include "lib/base/buffer.h"
#include "lib/base/digest.h"
#include "lib/base/text.h"

enum { EXPORT_FORMAT = 1, LONGEST_TEXT = 4 << 20, DISK_BLOCK = 4096, MOST_NAMES = 200000 };

struct intake {
    struct arena *arena;
    struct intake_options options;
    struct ledger *ledger;
    struct dump *dump;
    struct survey survey;
    json_object *config, *folders;
    const char *other_top;
    bool is_summing, is_export, has_sums, has_marker;
    long bytes_read;

    struct { /* the entry that is coming in */
        struct arena *arena;
        struct entry entry;
        const struct handler *handler;
        struct digest_stream *sum;
        struct buffer *text;
        long left;
    } now;
};

static void note(json_object *names, const char *name)
{
    SCOPED_ARENA(arena);

    if (json_count(names) < MOST_NAMES)
        json_put(names, name, json_boolean(arena, true));
}

static bool keep_text(struct intake *intake, const void *bytes, size_t length, struct error *error)
{
    return buffer_append(intake->now.text, bytes, length) ||
           fail(error, "it is not what its name says: it has over %d MiB of text",
                LONGEST_TEXT >> 20);
}

static bool end_manifest(struct intake *intake, struct error *error)
{
    const struct buffer *text = intake->now.text;
    json_object *manifest = json_parse(intake->now.arena, buffer_text(text), text->length, error);

    intake->is_export = true;
    return manifest &&
           (json_integer(manifest, "format", 0) == EXPORT_FORMAT ||
            fail(error, "it is of a format that this plugin does not know; update the plugin"));
}

static bool write_sums(struct intake *intake, const void *bytes, size_t length, struct error *error)
{
    struct buffer *lines = intake->now.text;

    intake->has_sums = true;
    if (!keep_text(intake, bytes, length, error))
        return false;
    char *line = lines->bytes;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!ledger_expect(intake->ledger, line, error))
            return false;
    }
    buffer_drop_front(lines, (size_t)(line - lines->bytes));
    return true;
}

static bool end_config(struct intake *intake, struct error *error)
{
    struct tar_writer *writer = intake->options.writer;
    const char *text = config_php_trim(buffer_text(intake->now.text));
    struct entry member = {ENTRY_FILE, LAYOUT_CONFIG, (long)strlen(text), intake->now.entry.mtime};

    intake->config = config_php_read(intake->arena, text, error);
    return intake->config && (!writer || (tar_writer_begin(writer, &member, error) &&
                                          tar_writer_write(writer, text, strlen(text), error)));
}

static bool begin_dump(struct intake *intake, struct error *error)
{
    return dump_begin(intake->dump, intake->now.entry.size, error);
}

static bool write_dump(struct intake *intake, const void *bytes, size_t length, struct error *error)
{
    return dump_write(intake->dump, bytes, length, error);
}

static bool end_dump(struct intake *intake, struct error *error)
{
    return dump_end(intake->dump, error);
}

static bool write_sqlite(struct intake *intake, const void *bytes, size_t length,
                         struct error *error)
{
    return sqlite_copy_append(intake->dump->sqlite, intake->now.entry.path + strlen("data/"), bytes,
                              length, error);
}

static bool pack_as(struct intake *intake, const char *path, struct error *error)
{
    struct entry member = intake->now.entry;

    member.path = path;
    intake->survey.bytes += (member.size / DISK_BLOCK + 1) * DISK_BLOCK;
    return !intake->options.writer || tar_writer_begin(intake->options.writer, &member, error);
}

static bool begin_file(struct intake *intake, struct error *error)
{
    const char *path = intake->now.entry.path;

    intake->has_marker |= text_is_among(path, TEXTS("data/.ncdata", "data/.ocdata"));
    if (text_starts_with(path, "data/")) {
        const char *rest = path + strlen("data/");
        note(intake->folders, text_copy(intake->now.arena, rest, strcspn(rest, "/")));
    }
    return pack_as(intake, path, error);
}

/* Here apps/ is the image's, and holds only what comes with Nextcloud. */
static bool begin_app(struct intake *intake, struct error *error)
{
    struct arena *arena = intake->now.arena;
    const char *rest = strchr(intake->now.entry.path, '/') + 1;
    const char *app = text_copy(arena, rest, strcspn(rest, "/"));

    if (text_equal(rest + strlen(app), "/appinfo/info.xml")) {
        if (json_member(intake->survey.with_code, app))
            return fail(error, "that app is in both apps and custom_apps; remove the older one");
        note(intake->survey.with_code, app);
    }
    return pack_as(intake, text_format(arena, "custom_apps/%s", rest), error);
}

static bool write_file(struct intake *intake, const void *bytes, size_t length, struct error *error)
{
    return !intake->options.writer ||
           tar_writer_write(intake->options.writer, bytes, length, error);
}

static bool pass_over(struct intake *intake, struct error *error)
{
    const char *path = intake->now.entry.path, *end = strstr(path, "/" LAYOUT_CONFIG);

    /* The outermost, since apps and users may have such a file too. */
    if (text_equal(end, "/" LAYOUT_CONFIG) &&
        (!intake->other_top || (size_t)(end - path) < strlen(intake->other_top)))
        intake->other_top = text_copy(intake->arena, path, (size_t)(end - path));
    return true;
}

/* Each step may be NULL. */
static const struct handler {
    bool (*begin)(struct intake *intake, struct error *error);
    bool (*write)(struct intake *intake, const void *bytes, size_t length, struct error *error);
    bool (*end)(struct intake *intake, struct error *error);
} handlers[] = {
    [ROLE_NONE] = {pass_over},
    [ROLE_MANIFEST] = {NULL, keep_text, end_manifest},
    [ROLE_SUMS] = {NULL, write_sums},
    [ROLE_CONFIG] = {NULL, keep_text, end_config},
    [ROLE_DUMP] = {begin_dump, write_dump, end_dump},
    [ROLE_SQLITE] = {NULL, write_sqlite},
    [ROLE_FILES] = {begin_file, write_file},
    [ROLE_APP] = {begin_app, write_file},
};

static bool fail_in_entry(const struct intake *intake, struct error *error)
{
    return fail_within(error, "%.300s", intake->now.entry.path);
}

static bool report(const struct intake *intake, struct error *error)
{
    return intake->options.report(intake->options.context, intake->bytes_read, error);
}

static bool end_entry(struct intake *intake, struct error *error)
{
    const struct entry *entry = &intake->now.entry;

    if (intake->now.handler->end && !intake->now.handler->end(intake, error))
        return fail_in_entry(intake, error);
    const char *sum =
        intake->now.sum ? digest_stream_finish(intake->now.arena, intake->now.sum) : "";
    return ledger_add(intake->ledger, entry->path, entry->type == ENTRY_FOLDER ? NULL : sum, error);
}

static void drop_entry(void *context)
{
    struct intake *intake = context;

    arena_free(intake->now.arena);
}

bool intake_begin(void *context, const struct entry *entry, struct error *error)
{
    struct intake *intake = context;
    bool is_folder = entry->type == ENTRY_FOLDER;
    const struct handler *handler = &handlers[layout_role(entry->path, is_folder)];
    bool is_summed = !is_folder && intake->is_summing;
    bool is_used = handler->write && (handler->write != write_file || intake->options.writer);

    drop_entry(intake);
    struct arena *arena = intake->now.arena = arena_new();
    intake->now.entry = *entry;
    intake->now.entry.path = text_format(arena, "%s", entry->path);
    intake->now.handler = handler;
    intake->now.sum = is_summed ? digest_stream_new(arena) : NULL;
    intake->now.text = buffer_new(arena, LONGEST_TEXT);
    intake->now.left = !is_folder && (is_summed || is_used) ? entry->size : 0;
    if (handler->begin && !handler->begin(intake, error))
        return fail_in_entry(intake, error);
    return report(intake, error) && (intake->now.left || end_entry(intake, error));
}

void intake_start_summing(struct intake *intake)
{
    intake->is_summing = true;
}

bool intake_awaits_bytes(const struct intake *intake)
{
    return intake->now.left;
}

bool intake_write(void *context, const void *bytes, size_t length, struct error *error)
{
    struct intake *intake = context;

    if (!intake->now.left || !length)
        return true;
    if ((long)length > intake->now.left)
        return fail(error, "%.300s is longer than it was said to be", intake->now.entry.path);
    if (intake->now.sum)
        digest_stream_add(intake->now.sum, bytes, length);
    if (intake->now.handler->write && !intake->now.handler->write(intake, bytes, length, error))
        return fail_in_entry(intake, error);
    intake->now.left -= (long)length;
    intake->bytes_read += (long)length;
    return report(intake, error) && (intake->now.left || end_entry(intake, error));
}

struct intake *intake_new(struct arena *arena, const struct intake_options *options,
                          struct error *error)
{
    struct intake *intake = arena_alloc(arena, sizeof *intake);

    *intake = (struct intake){
        .arena = arena,
        .options = *options,
        .ledger = ledger_new(arena, error),
        .dump = dump_new(arena, options->writer),
        .survey = {.with_code = json_build(arena, "{}")},
        .folders = json_build(arena, "{}"),
        .now.arena = arena_new(),
    };
    arena_keep(arena, intake, drop_entry);
    return intake->ledger ? intake : NULL;
}

const char *intake_other_top(const struct intake *intake)
{
    return intake->config ? NULL : intake->other_top;
}

static bool check_export(struct intake *intake, struct error *error)
{
    if (!intake->is_export)
        return true;
    return intake->has_sums ? ledger_compare(intake->ledger, error)
                            : fail(error, "it is cut: it lacks " LAYOUT_SUMS
                                          ", with which an export ends; copy it again");
}

static bool find_database(struct intake *intake, struct error *error)
{
    const char *name = text_format(intake->arena, "%s.db",
                                   text_or(json_text(intake->config, "dbname"), "owncloud"));

    if (intake->dump->facts.type)
        return true;
    if (!text_equal(intake->survey.database, "sqlite"))
        return fail(error,
                    "there is no dump of the %s database; give it with --dump, or as " ENTRY_DUMP
                    " beside config and data",
                    intake->survey.database);
    if (!sqlite_copy_has(intake->dump->sqlite, name))
        return fail(error,
                    "the data folder lacks SQLite's file %.100s; put it there, or give a dump",
                    name);
    return dump_take_sqlite(intake->dump, name, error) || fail_within(error, "data/%s", name);
}

bool intake_finish(struct intake *intake, struct survey *survey_r, struct error *error)
{
    struct survey *survey = &intake->survey;

    if (!check_export(intake, error))
        return false;
    if (!intake->config)
        return fail(error, "there is no " LAYOUT_CONFIG "; give an export, or name the parts with "
                           "--data, --config and --dump");
    if (!survey_read_config(intake->arena, intake->config, survey, error))
        return false;
    if (!intake->has_marker)
        return fail(error,
                    "there is no .ncdata in the data folder; give the folder that config.php "
                    "names as datadirectory, with its hidden files");
    if (!find_database(intake, error) ||
        !survey_check_match(intake->config, survey, &intake->dump->facts, intake->folders, error))
        return false;
    survey->apps = intake->dump->facts.apps;
    survey->database_bytes = intake->dump->bytes;
    *survey_r = *survey;
    return true;
}
