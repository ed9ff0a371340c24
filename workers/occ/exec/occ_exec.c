/* Sending calls to calls.php through pods/exec, and judging how each has ended. */
#include "workers/occ/exec/occ_exec.h"

#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/exec_reply.h"
#include "workers/occ/exec/occ_programs.h"

enum { USUAL_SECONDS = 120, TRAVEL_SECONDS = 30, SHORT_TRAVEL_SECONDS = 5, EXIT_KILLED = 137 };
enum { IDLE_SECONDS = 30 }; /* half of what calls.php waits for the next call */

struct occ_connection {
    struct arena *arena; /* NULL once it is closed */
    struct websocket *socket;
    double last_used;
};

static void disconnect(void *context)
{
    struct occ_connection *connection = context;

    if (connection->arena)
        arena_free(connection->arena);
    *connection = (struct occ_connection){0};
}

static bool send_line(struct occ_connection *connection, const char *line, struct error *error)
{
    return exec_queue_input(connection->socket, line, strlen(line), error);
}

static bool connect_to_pod(struct occ_exec *exec, int seconds)
{
    struct job *job = exec->job;
    struct occ_connection *connection = exec->connection;
    struct arena *arena = connection->arena = arena_new();
    struct exec_request request = {
        .namespace = exec->pod.namespace,
        .pod = exec->pod.name,
        .container = "nextcloud",
        .command = occ_programs_command(arena, exec->purpose, exec->takes_no_lock ? 0 : seconds,
                                        exec->tenant),
        .input = occ_programs_first_line(arena),
        .timeout = exec->takes_no_lock ? seconds : USUAL_SECONDS,
    };

    connection->socket = exec_connect(arena, job->kube, &request, &job->error);
    return connection->socket && send_line(connection, request.input, &job->error);
}

void occ_exec_close(struct occ_exec *exec)
{
    SCOPED_ARENA(scratch);
    struct occ_connection *connection = exec->connection;
    struct exec_result unread = exec_result_new(scratch);
    struct error changes_nothing;

    if (!connection || !connection->arena)
        return;
    websocket_set_deadline(connection->socket, clock_steady() + TRAVEL_SECONDS);
    bool goes_on = send_line(connection, "\n", &changes_nothing);
    while (goes_on && !websocket_is_over(connection->socket))
        goes_on = websocket_step(connection->socket, exec_receive, &unread, &changes_nothing);
    disconnect(connection);
}

/* If the exec ends first, as it does when in-pod.sh refuses, its exit code is the call's. */
static bool await_reply(struct occ_exec *exec, struct exec_reply *reply)
{
    struct websocket *socket = exec->connection->socket;
    struct error *error = &exec->job->error;

    while (!exec_reply_is_whole(reply) && !websocket_is_over(socket))
        if (!websocket_step(socket, exec_reply_receive, reply, error))
            return false;
    if (exec_reply_is_whole(reply))
        return true;
    return exec_conclude(&exec->streams, error) &&
           (exec->streams.exit_code != 0 || fail(error, "it ended without an answer"));
}

static bool converse(struct occ_exec *exec, const struct occ_call *call, int seconds, double limit)
{
    SCOPED_ARENA(scratch);
    struct occ_connection *connection = exec->connection;
    struct exec_reply reply = exec_reply_new(scratch, random_text(scratch, 24), &exec->streams);
    bool answered = connection->arena || connect_to_pod(exec, seconds);

    if (answered) {
        websocket_set_deadline(connection->socket, clock_steady() + limit);
        answered = send_line(connection, occ_programs_line(scratch, call, seconds, reply.end),
                             &exec->job->error) &&
                   await_reply(exec, &reply);
    }
    exec_reply_flush(&reply);
    connection->last_used = clock_steady();
    if (!exec_reply_is_whole(&reply) || websocket_is_over(connection->socket))
        disconnect(connection);
    return answered ||
           fail_within(&exec->job->error, "exec in pod %s/%s", exec->pod.namespace, exec->pod.name);
}

static bool check_end(struct occ_exec *exec, int seconds, double elapsed)
{
    struct error *error = &exec->job->error;
    const char *errors = buffer_text(exec->streams.errors), *pod = exec->pod.name;

    if (text_starts_with(errors, "operator: wrong tenant"))
        return refuse(error, REASON_VOLUME_IN_USE,
                      "its volume holds the data of an earlier tenant; to use it all the same, "
                      "remove /var/www/html/config/.operator-tenant in pod %s",
                      pod);
    if (text_starts_with(errors, "operator: no lock")) {
        exec->timed_out = true;
        return fail(error, "another occ in pod %s held the lock for %d s", pod, seconds);
    }
    if (!exec->any_length && (exec->streams.output_cut || exec->streams.errors_cut))
        return fail(error, "occ in pod %s printed more than can be read", pod);
    if (exec->streams.exit_code != EXIT_KILLED)
        return true;
    exec->timed_out = elapsed >= seconds;
    if (exec->timed_out)
        return fail(error, "occ in pod %s did not end within %d s, and was killed", pod, seconds);
    return fail(error, "occ in pod %s was killed, alone or with its pod", pod);
}

bool occ_exec_run(struct occ_exec *exec, const struct occ_call *call)
{
    struct job *job = exec->job;
    int seconds = call->seconds ? call->seconds : USUAL_SECONDS;
    /* Once for the lock, and once for the call. */
    double limit =
        exec->takes_no_lock ? seconds + SHORT_TRAVEL_SECONDS : 2.0 * (seconds + TRAVEL_SECONDS);

    if (!exec->connection)
        exec->connection =
            arena_keep(job->arena, arena_alloc(job->arena, sizeof *exec->connection), disconnect);
    if (clock_steady() - exec->connection->last_used > IDLE_SECONDS)
        occ_exec_close(exec);
    if (seconds > USUAL_SECONDS)
        job_extend_deadline(job, limit);
    exec->streams = exec_result_new(job->arena);
    exec->timed_out = false;

    double started = clock_steady();
    return converse(exec, call, seconds, limit) &&
           check_end(exec, seconds, clock_steady() - started);
}
