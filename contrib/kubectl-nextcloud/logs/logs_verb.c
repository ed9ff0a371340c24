/* Reading the log through conf/read-log.php, and going on in the next pod where that ended. */
#include "contrib/kubectl-nextcloud/logs/logs_verb.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/export/source_scripts.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/logs/log_entry.h"
#include "contrib/kubectl-nextcloud/pods/container.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/clock.h"
#include "lib/base/embed.h"
#include "lib/model/api/names.h"

#define CONTAINER "nextcloud"
#define SILENT_SECONDS 30.0 /* the script speaks twice a second */

enum { MOST_UNREAD = 8 << 20, PAUSE_MILLISECONDS = 1000, SCRIPT_FAILED = 1 };

EMBED_FILE(reader_script, "conf/read-log.php");

struct reader {
    struct session *session;
    json_object *subject;
    struct address instance;
    bool follows;

    bool has_place; /* the script has spoken */
    long inode, offset;
    double heard_at;
    bool is_waiting; /* and the user knows */
    bool is_hopeless;
};

static void show(struct session *session, const char *line)
{
    SCOPED_ARENA(arena);

    if (session_flag(session, "output")) {
        screen_line(&session->out, TONE_PLAIN, "%s", log_entry_as_json(arena, line));
        return;
    }
    struct log_entry entry = log_entry_for_people(arena, line);
    screen_put(&session->out, entry.tone, entry.heading);
    screen_line(&session->out, TONE_PLAIN, "%s", entry.text);
}

/* "INODE OFFSET TEXT", which ends in a NUL and may hold others. */
static void take_line(struct reader *reader, char *line, size_t length)
{
    char *text;

    for (char *nul; (nul = memchr(line, '\0', length));)
        *nul = '?';
    if (!text_matches(line, "^-?[0-9]+ [0-9]+ "))
        return;
    reader->inode = strtol(line, &text, 10);
    reader->offset = strtol(text, &text, 10);
    reader->has_place = true;
    reader->is_waiting = false;
    if (text[1])
        show(reader->session, text + 1);
}

static bool take_output(struct reader *reader, struct buffer *unread)
{
    size_t done = 0;

    for (char *end; (end = memchr(unread->bytes + done, '\n', unread->length - done));) {
        size_t length = (size_t)(end - unread->bytes) - done;
        *end = '\0';
        take_line(reader, unread->bytes + done, length);
        done += length + 1;
    }
    buffer_drop_front(unread, done);
    reader->is_hopeless = !screen_flush(&reader->session->out);
    reader->heard_at = clock_steady();
    return !reader->is_hopeless ||
           fail(&reader->session->error, "cannot write the output: %s", strerror(errno));
}

/* A node that dies closes no connection. */
static bool mind_silence(void *context, struct error *error)
{
    struct reader *reader = context;

    return container_pulse(reader->session, error) &&
           (clock_steady() < reader->heard_at + SILENT_SECONDS ||
            fail(error, "its pod has fallen silent"));
}

static const char *order_for(struct arena *arena, const struct reader *reader)
{
    json_object *order = json_build(arena, "{scripts: [%s], follows: %p}", reader_script,
                                    json_boolean(arena, reader->follows));
    long tail;

    if (reader->has_place)
        json_put(order, "from", json_build(arena, "[%ld, %ld]", reader->inode, reader->offset));
    else if (text_to_integer(session_flag(reader->session, "tail"), &tail) && tail >= 0)
        json_put(order, "tail", json_build(arena, "%ld", tail));
    return text_format(arena, "%s\n", json_print(arena, order));
}

static bool read_in(struct arena *arena, struct reader *reader, json_object *pod)
{
    struct error *error = &reader->session->error;
    const struct container container = {reader->session, object_address(pod), CONTAINER};
    struct buffer *unread = buffer_new(arena, MOST_UNREAD);
    struct exec_stream *stream =
        container_open(arena, &container, source_scripts_php(arena), order_for(arena, reader));
    const void *bytes;
    size_t length;

    if (!stream)
        return false;
    reader->heard_at = clock_steady();
    exec_stream_set_pulse(stream, (struct exec_pulse){mind_silence, reader});
    while (exec_stream_read(stream, &bytes, &length, error)) {
        if (length == 0) {
            bool has_succeeded = exec_stream_finish(stream, error);
            reader->is_hopeless = exec_stream_exit_code(stream) == SCRIPT_FAILED;
            return has_succeeded;
        }
        if (!buffer_append(unread, bytes, length))
            return fail(error, "its pod sends a line of more than %d MiB", MOST_UNREAD >> 20);
        if (!take_output(reader, unread))
            return false;
    }
    return false;
}

/* It need not be ready: that is when its log is wanted most. All replicas share the file. */
static json_object *find_pod(struct arena *arena, struct reader *reader)
{
    struct session *session = reader->session;
    const char *labels =
        text_format(arena, LABEL_INSTANCE "=%s," LABEL_COMPONENT "=app", reader->instance.name);
    const char *path = kind_path(arena, KIND_POD, (struct address){reader->instance.namespace});
    json_object *list =
        session_poll(arena, session,
                     text_format(arena, "%s?labelSelector=%s", path, text_for_url(arena, labels)));

    json_each (pod, json_at(list, "items"))
        if (!object_is_terminating(pod) &&
            json_at(json_find(json_at(pod, "status.containerStatuses"), "name", CONTAINER),
                    "state.running"))
            return pod;
    if (list)
        error_set(&session->error, NO_REASON, "none of its pods is running");
    return NULL;
}

static bool subject_is_gone(struct arena *arena, const struct reader *reader)
{
    return !session_poll(
               arena, reader->session,
               kind_path(arena, subject_kind(reader->subject), object_address(reader->subject))) &&
           session_found_nothing(reader->session);
}

/* Pauses before the next try, or else leaves in the session's error why there is none. */
static bool await_next_try(struct arena *arena, struct reader *reader)
{
    struct session *session = reader->session;

    if (session_was_refused(session))
        return fail(&session->error,
                    "you may not read its log; that takes the rights to list pods and to exec in "
                    "them, in the namespace %s",
                    reader->instance.namespace);
    if (reader->is_hopeless || follow_is_stopped() ||
        session->error.http_status == HTTP_UNAUTHORIZED)
        return false;
    if (!reader->follows)
        return fail(&session->error, "%s; see %s", session->error.text,
                    subject_command(session, "status", reader->subject));
    if (subject_is_gone(arena, reader))
        return fail(&session->error, "%s has been deleted", object_key(arena, reader->subject));
    if (!reader->is_waiting)
        session_note(session, "Waiting for a pod of Nextcloud");
    reader->is_waiting = true;
    (void)poll(NULL, 0, PAUSE_MILLISECONDS); /* a signal ends the pause, as it should */
    return true;
}

int logs_verb_run(struct session *session)
{
    struct reader reader = {session, subject_find(session),
                            .follows = json_flag(session->options.flags, "follow", false)};

    if (!reader.subject)
        return EXIT_ERROR;
    reader.instance = subject_instance_address(reader.subject);
    if (!reader.instance.name) {
        error_set(&session->error, NO_REASON, "it has no instance yet; see %s",
                  subject_command(session, "status", reader.subject));
        return EXIT_ERROR;
    }
    follow_catch_signals();
    while (!follow_is_stopped()) {
        SCOPED_ARENA(arena);
        json_object *pod = find_pod(arena, &reader);
        if (pod && read_in(arena, &reader, pod) && !reader.follows)
            return EXIT_DONE;
        if (!await_next_try(arena, &reader) && !follow_is_stopped())
            return EXIT_ERROR;
    }
    session->error = (struct error){0};
    return EXIT_INTERRUPTED;
}
