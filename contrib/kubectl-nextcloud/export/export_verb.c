/* export: a tenant's files, database and configuration, as one archive without the host's logins.
 */
#include "contrib/kubectl-nextcloud/export/export_verb.h"

#include <signal.h>
#include <sys/param.h>

#include "contrib/kubectl-nextcloud/export/source.h"
#include "contrib/kubectl-nextcloud/export/tarball.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/pods/container.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/clock.h"
#include "lib/base/embed.h"
#include "lib/base/text.h"

#define TICK_SECONDS 0.1

enum { FORMAT = 1 };

EMBED_FILE(readme, "conf/export/README.txt");

struct job {
    struct session *session;
    json_object *subject;
    const char *path;
    struct tarball *tarball;
    struct follower steps;
    long files, left_out, bytes, expected_bytes;
    double next_tick;
};

static bool begin_entry(void *context, const struct entry *entry, struct error *error)
{
    struct job *job = context;

    job->files += entry->type != ENTRY_FOLDER;
    return tarball_begin(job->tarball, entry, error);
}

static bool write_entry(void *context, const void *bytes, size_t length, struct error *error)
{
    struct job *job = context;
    double now = clock_steady();

    job->bytes += (long)length;
    if (now >= job->next_tick) {
        job->next_tick = now + TICK_SECONDS;
        screen_tick(&job->session->err, now - job->steps.began,
                    MIN(99, job->bytes / MAX(1, job->expected_bytes / 100)));
    }
    return tarball_write(job->tarball, bytes, length, error);
}

static bool is_compressed(const char *path)
{
    return text_matches(path, "\\.t?gz$");
}

static struct source *open_source(struct arena *arena, const struct job *job)
{
    struct session *session = job->session;
    json_object *instance = subject_instance(session, job->subject);

    if (!subject_instance_address(job->subject).name)
        error_set(&session->error, NO_REASON, "it has no instance yet, and so no data");
    return instance ? source_open_instance(arena, session, instance,
                                           instance == job->subject ? NULL : job->subject)
                    : NULL;
}

static bool pack(struct job *job, struct source *source)
{
    struct arena *arena = job->session->arena;
    struct error *error = &job->session->error;
    json_object *facts =
        json_merge(arena, json_build(arena, "{format: %d}", FORMAT), source_facts(source));

    follow_show_step(&job->steps, TONE_BUSY,
                     text_format(arena, "reading %s; users are paused meanwhile",
                                 screen_size(arena, job->expected_bytes)));
    return tarball_add_text(job->tarball, "export.json",
                            text_format(arena, "%s\n", json_print(arena, facts)), error) &&
           tarball_add_text(job->tarball, "README.txt", readme, error) &&
           source_read(source, (struct entry_sink){begin_entry, write_entry, job}) &&
           tarball_finish(job->tarball, error);
}

static bool write_archive(struct job *job)
{
    SCOPED_ARENA(arena);
    struct error *error = &job->session->error;
    struct destination *destination = destination_open(
        arena, job->path, (struct exec_pulse){container_pulse, job->session}, error);
    struct source *source = destination ? open_source(arena, job) : NULL;

    if (!source)
        return false;
    job->expected_bytes = json_integer(source_facts(source), "bytes", 0);
    if (!is_compressed(job->path) &&
        !destination_check_room(destination, job->expected_bytes, error))
        return false;
    job->tarball = tarball_open(arena, destination, is_compressed(job->path), error);
    if (!job->tarball || !pack(job, source))
        return false;
    job->left_out = source_left_out(source);
    return destination_finish(destination, error);
}

static void report(const struct job *job)
{
    struct session *session = job->session;
    struct arena *arena = session->arena;

    if (!session_print_document(
            session, json_build(arena, "{file: %s, files: %ld, bytes: %ld, leftOut: %ld}",
                                job->path, job->files, job->bytes, job->left_out)))
        screen_line(text_equal(job->path, "-") ? &session->err : &session->out, TONE_PLAIN,
                    "%s is exported to %s: %ld files, %s%s", object_key(arena, job->subject),
                    text_equal(job->path, "-") ? "the output" : job->path, job->files,
                    screen_size(arena, job->bytes),
                    job->left_out ? text_format(arena, "; %ld left out", job->left_out) : "");
}

static bool check_path(struct session *session, const char *path)
{
    if (text_equal(path, "-") && session_flag(session, "output"))
        return fail(&session->error, "the archive and -o cannot share the output; name a file");
    if (text_matches(path, "^$|/$|\\.(zip|7z|t?xz|t?bz2|t?zst)$"))
        return fail(&session->error, "\"%s\" is no name for the archive; end it in .tar or .tar.gz",
                    path);
    return true;
}

int export_verb_run(struct session *session)
{
    const char *given = json_text(json_element(session->options.arguments, 0), "");
    struct job job = {.session = session, .steps = {.session = session, .began = clock_steady()}};

    if (!check_path(session, given))
        return EXIT_USAGE;
    if (!(job.subject = subject_find(session)))
        return EXIT_ERROR;
    job.path = text_or(given, text_format(session->arena, "%s.tar", object_name(job.subject)));
    follow_catch_signals();
    (void)signal(SIGPIPE, SIG_IGN); /* a reader that has gone is an error, after which we tidy up */
    if (!write_archive(&job)) {
        error_add_context(&session->error, "%s was not exported",
                          object_key(session->arena, job.subject));
        return follow_is_stopped() ? EXIT_INTERRUPTED : EXIT_ERROR;
    }
    report(&job);
    return EXIT_DONE;
}
