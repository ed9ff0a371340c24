/* Reading a Nextcloud: its facts, and then, within one pause, its database and its files. */
#include "contrib/kubectl-nextcloud/export/source.h"

#include <poll.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/export/frames.h"
#include "contrib/kubectl-nextcloud/export/hold.h"
#include "contrib/kubectl-nextcloud/export/host_settings.h"
#include "contrib/kubectl-nextcloud/export/source_pods.h"
#include "contrib/kubectl-nextcloud/export/source_scripts.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/clock.h"
#include "lib/model/api/names.h"

enum { SERVERS_SECONDS = 300, SERVICE_SECONDS = 20 };
enum { BEAT_SECONDS = 2, LIFT_SECONDS = 10, RETRY_MILLISECONDS = 500 };

struct source {
    struct session *session;
    json_object *deployment, *facts;
    json_object *host; /* see host_settings.h; NULL if only the place stays behind */
    struct hold *hold; /* NULL unless the release is the operator's */
    const struct container *nextcloud;
    bool skips_missing;
    long left_out;

    struct exec_stream *pause; /* while pause.php has to hear from us */
    double next_beat;
};

static bool beat(void *context, struct error *error)
{
    struct source *source = context;

    if (source->hold && !hold_keep(source->hold, error))
        return false;
    if (!source->pause || clock_steady() < source->next_beat)
        return true;
    source->next_beat = clock_steady() + BEAT_SECONDS;
    return exec_stream_write(source->pause, "\n", 1, error);
}

static void stop_beating(void *session)
{
    ((struct session *)session)->pulse = (struct exec_pulse){0};
}

static const char *order(struct arena *arena, const struct source *source, const char *task)
{
    return source_scripts_read(arena, task, source->host, source->skips_missing);
}

static const char *ask(struct arena *arena, const struct source *source, const char *task)
{
    return container_run(arena, source->nextcloud, source_scripts_php(arena),
                         order(arena, source, task));
}

/* The operator starts the managed servers of a suspended instance when it sees the hold. */
static bool await_servers(struct source *source)
{
    struct session *session = source->session;
    double deadline = clock_steady() + SERVERS_SECONDS;

    json_each_member (server, hold_record(source->hold)->release.servers) {
        struct follower follower = {.session = session, .began = clock_steady()};
        struct address address = {
            object_namespace(source->deployment),
            part_name(session->arena, object_name(source->deployment), server.key)};
        const char *step = text_format(session->arena, "waiting for %s to start", address.name);
        json_object *set;

        while ((set = session_get(session, KIND_STATEFUL_SET, address)) &&
               json_integer(set, "status.readyReplicas", 0) == 0) {
            follow_show_step(&follower, TONE_BUSY, step);
            if (clock_steady() > deadline)
                return fail(&session->error,
                            "%s did not start within %d s; see kubectl nextcloud doctor",
                            address.name, SERVERS_SECONDS);
            if (!container_pulse(session, &session->error))
                return false;
            (void)poll(NULL, 0, RETRY_MILLISECONDS);
        }
        if (!set)
            return false;
    }
    return true;
}

static bool read_facts(struct arena *arena, struct source *source)
{
    struct error *error = &source->session->error;
    const char *text = ask(arena, source, "facts");

    source->facts = text ? json_parse(arena, text, strlen(text), error) : NULL;
    if (text && !text_is_among(json_text(source->facts, "database"),
                               TEXTS("sqlite", "postgresql", "mysql")))
        return fail(error, "Nextcloud does not start in its pod; see whether occ status works");
    return text;
}

/* The Service of a server that has just become ready refuses connections for a moment longer. */
static bool read_facts_once_reachable(struct arena *arena, struct source *source)
{
    double deadline = clock_steady() + SERVICE_SECONDS;

    while (!read_facts(arena, source)) {
        if (follow_is_stopped() || clock_steady() > deadline)
            return false;
        (void)poll(NULL, 0, RETRY_MILLISECONDS);
    }
    return true;
}

static struct source *begin(struct arena *arena, struct session *session)
{
    struct source *source = arena_alloc(arena, sizeof *source);

    follow_catch_signals();
    source->session = session;
    source->skips_missing = json_flag(session->options.flags, "skip-missing", false);
    session->pulse = (struct exec_pulse){beat, source};
    arena_keep(arena, session, stop_beating);
    return source;
}

static bool enter(struct arena *arena, struct source *source)
{
    source->nextcloud = source_pods_nextcloud(arena, source->session, source->deployment);
    if (!source->nextcloud)
        return false;
    if (!source->hold || json_integer(source->deployment, "spec.replicas", 1) > 0 ||
        json_count(hold_record(source->hold)->release.servers) == 0)
        return read_facts(arena, source);
    return await_servers(source) && read_facts_once_reachable(arena, source);
}

struct source *source_open_release(struct arena *arena, struct session *session,
                                   struct address release)
{
    struct source *source = begin(arena, session);

    if (!(source->deployment = source_pods_find_deployment(session, release)))
        return NULL;
    const char *instance = object_label(source->deployment, LABEL_INSTANCE);
    if (instance &&
        !(source->hold = hold_take(arena, session, (struct address){release.namespace, instance})))
        return NULL;
    return enter(arena, source) ? source : NULL;
}

struct source *source_open_instance(struct arena *arena, struct session *session,
                                    json_object *instance, json_object *claim)
{
    struct source *source = begin(arena, session);

    if (!(source->hold = hold_take(arena, session, object_address(instance))) ||
        !(source->deployment = source_pods_find_deployment(session, object_address(instance))))
        return NULL;
    source->host = host_settings_of(arena, &hold_record(source->hold)->done, claim);
    return enter(arena, source) ? source : NULL;
}

json_object *source_facts(const struct source *source)
{
    return source->facts;
}

long source_left_out(const struct source *source)
{
    return source->left_out;
}

static bool pause_users(struct arena *arena, struct source *source)
{
    struct error *error = &source->session->error;
    const void *line;
    size_t length;

    /* The operator's own backups need the gate too. */
    source->pause = container_open(arena, source->nextcloud, source_scripts_php(arena),
                                   source_scripts_pause(arena, !source->hold));
    return source->pause && exec_stream_read(source->pause, &line, &length, error) &&
           (length > 0 ||
            (exec_stream_finish(source->pause, error) && fail(error, "the pause did not begin")));
}

static bool is_in_time(void *deadline, struct error *error)
{
    return clock_steady() < *(double *)deadline ||
           fail(error, "the pod did not confirm that the pause has held; try again");
}

/* Also after Ctrl-C, which would fail the stream's usual pulse. */
static bool resume_users(struct source *source, struct error *error)
{
    struct exec_stream *pause = source->pause;
    double deadline = clock_steady() + LIFT_SECONDS;

    if (!pause)
        return true;
    source->pause = NULL;
    exec_stream_set_pulse(pause, (struct exec_pulse){is_in_time, &deadline});
    return exec_stream_finish(pause, error);
}

static bool omit(void *context, enum omission why, const char *path, struct error *error)
{
    SCOPED_ARENA(arena);
    struct source *source = context;

    if (why == OMISSION_LOST && !source->skips_missing)
        return fail(error,
                    "the bucket has lost %.600s; give --skip-missing to go on without such files",
                    path);
    source->left_out++;
    session_note(source->session,
                 text_format(arena, "Left out %s: %s.", path,
                             why == OMISSION_LOST ? "the bucket has lost it"
                                                  : "it is a link or a special file"));
    return true;
}

static bool relay(struct source *source, const struct container *container, json_object *command,
                  const char *input, struct entry_sink sink)
{
    SCOPED_ARENA(arena);
    struct error *error = &container->session->error;
    struct frames frames = {sink, omit, source};
    struct exec_stream *stream = container_open(arena, container, command, input);
    const void *bytes;
    size_t length = 1;

    while (stream && !frames.has_ended && length > 0)
        if (!exec_stream_read(stream, &bytes, &length, error) ||
            !frames_feed(arena, &frames, bytes, length, error))
            return false;
    return stream && exec_stream_finish(stream, error) &&
           (frames.has_ended || fail(error, "the pod stopped before the last file: %.600s",
                                     exec_stream_errors(stream)));
}

static bool relay_dump(struct source *source, const struct container *client,
                       struct entry_sink sink)
{
    SCOPED_ARENA(arena);
    const char *input = ask(arena, source, "rows");

    return (input &&
            relay(source, client, source_scripts_dump(arena, json_text(source->facts, "database")),
                  input, sink)) ||
           fail_within(&source->session->error, "the dump");
}

bool source_read(struct source *source, struct entry_sink sink)
{
    SCOPED_ARENA(arena);
    struct session *session = source->session;
    const char *database = json_text(source->facts, "database");
    const struct container *client = NULL;
    struct error secondary;

    if (!text_equal(database, "sqlite") &&
        !(client = source_pods_client(arena, session, source->deployment, database)))
        return false;
    bool is_whole = pause_users(arena, source) && (!client || relay_dump(source, client, sink)) &&
                    relay(source, source->nextcloud, source_scripts_php(arena),
                          order(arena, source, "files"), sink);
    return resume_users(source, is_whole ? &session->error : &secondary) && is_whole;
}
