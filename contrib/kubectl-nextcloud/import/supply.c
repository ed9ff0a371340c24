/* Each source is laid out as an export would have it, so that one intake serves them all. */
#include "contrib/kubectl-nextcloud/import/supply.h"

#include <sys/stat.h>
#include <unistd.h>

#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/import/from_archive.h"
#include "contrib/kubectl-nextcloud/import/from_folder.h"
#include "contrib/kubectl-nextcloud/import/from_release.h"
#include "contrib/kubectl-nextcloud/import/layout.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"

#define SECONDS_PER_TICK 0.1

enum { PERCENT_PER_LINE = 10, SECONDS_PER_LINE = 2 };

bool supply_check_flags(json_object *given, struct error *error)
{
    bool has_data = json_at(given, "data"), has_release = json_at(given, "from-release");

    if (has_data + has_release + (json_at(given, "from") != NULL) != 1)
        return fail(error, "import needs one of --from, --from-release and --data");
    if (has_data != (json_at(given, "config") != NULL))
        return fail(error, "--data and --config go together");
    if (has_release && (json_at(given, "dump") || json_at(given, "apps")))
        return fail(error,
                    "--from-release brings its database and apps; leave out --dump and --apps");
    if (text_equal(json_text(given, "from"), "-"))
        return fail(error,
                    "--from takes no pipe, since it is checked before it is sent; give a file");
    return true;
}

const char *supply_describe(const struct supply *supply)
{
    struct session *session = supply->session;
    const char *release = session_flag(session, "from-release");

    return release ? text_format(session->arena, "the release %s", release)
                   : text_or(session_flag(session, "from"), session_flag(session, "data"));
}

static bool report(void *context, long bytes, struct error *error)
{
    struct supply *supply = context;
    struct screen *screen = &supply->session->err;
    double now = clock_steady();
    long percent = !supply->total ? -1 : bytes >= supply->total ? 100 : bytes * 100 / supply->total;

    if (screen->is_terminal && now - supply->shown_at >= SECONDS_PER_TICK) {
        screen_tick(screen, now - supply->began, percent);
        supply->shown_at = now;
    } else if (!screen->is_terminal && percent >= supply->shown_percent + PERCENT_PER_LINE &&
               now - supply->shown_at >= SECONDS_PER_LINE) {
        screen_line(screen, TONE_FAINT, "  %ld%% sent", percent);
        supply->shown_percent = percent;
        supply->shown_at = now;
    }
    return !follow_is_stopped() || fail(error, "interrupted");
}

static bool is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

static bool can_have_sums(const struct supply *supply)
{
    SCOPED_ARENA(arena);
    const char *from = session_flag(supply->session, "from");

    return from &&
           (!is_folder(from) || access(text_format(arena, "%s/" LAYOUT_MANIFEST, from), F_OK) == 0);
}

static bool read_main_part(const struct supply *supply, struct intake *intake)
{
    struct session *session = supply->session;
    struct error *error = &session->error;
    const char *from = session_flag(session, "from"), *data = session_flag(session, "data");

    if (can_have_sums(supply))
        intake_start_summing(intake);
    if (data)
        return from_folder_read_file(session_flag(session, "config"), LAYOUT_CONFIG, intake,
                                     error) &&
               from_folder_read(data, "data", intake, error);
    if (!from)
        return from_release_read(session, intake);
    return is_folder(from) ? from_folder_read(from, "", intake, error)
                           : from_archive_read(from, text_or(supply->top, ""), intake, error);
}

/* NULL on failure. */
static struct intake *read_all(struct arena *arena, struct supply *supply,
                               struct tar_writer *writer)
{
    struct session *session = supply->session;
    struct error *error = &session->error;
    const char *dump = session_flag(session, "dump"), *apps = session_flag(session, "apps");
    struct intake *intake =
        intake_new(arena, &(struct intake_options){writer, report, supply}, error);

    if (!intake)
        return NULL;
    supply->shown_at = clock_steady();
    bool is_read = (!dump || from_folder_read_file(dump, ENTRY_DUMP, intake, error)) &&
                   (!apps || from_folder_read(apps, "apps", intake, error)) &&
                   read_main_part(supply, intake);
    return is_read ? intake : NULL;
}

static bool survey_files(struct supply *supply, struct survey *survey_r)
{
    SCOPED_ARENA(arena); /* so that the temporary files go before the upload makes its own */
    struct session *session = supply->session;
    struct intake *intake = read_all(arena, supply, NULL);

    if (intake && intake_other_top(intake)) {
        supply->top = text_format(session->arena, "%s", intake_other_top(intake));
        intake = read_all(arena, supply, NULL);
    }
    if (!intake || !intake_finish(intake, survey_r, &session->error))
        return false;
    *survey_r = survey_copy(session->arena, survey_r);
    return true;
}

bool supply_survey(struct supply *supply, struct survey *survey_r)
{
    struct session *session = supply->session;

    return (session_flag(session, "from-release") ? from_release_survey(session, survey_r)
                                                  : survey_files(supply, survey_r)) ||
           fail_within(&session->error, "cannot import %s", supply_describe(supply));
}

bool supply_pack(struct supply *supply, const struct survey *survey, struct tar_writer *writer)
{
    SCOPED_ARENA(arena);
    struct error *error = &supply->session->error;
    struct survey sent;

    supply->total = survey->bytes + survey->database_bytes;
    struct intake *intake = read_all(arena, supply, writer);
    if (!intake || !intake_finish(intake, &sent, error))
        return false;
    if (!text_equal(sent.version, survey->version) || !text_equal(sent.identity, survey->identity))
        return fail(error, "%s has changed since it was checked", supply_describe(supply));
    return tar_writer_finish(writer, error);
}
