/* The worker's side of the socket: take a job, run it, answer. */
#include "workers/job.h"

#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ipc/fence.h"
#include "ipc/frame.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/base/title.h"
#include "lib/config/config.h"

enum {
    SOCKET = PROCESS_EXTRA_DESCRIPTOR,
    FAILURES_UNTIL_REPORTED = 2,
    REPORT_SECONDS = 5,
    TRIM_SECONDS = 2
};

static struct buffer inbox = {.limit = IPC_BUFFER_LIMIT};

static _Noreturn void leave(const struct error *error)
{
    log_error("cannot talk to the supervisor: %s", error->text);
    _exit(EXIT_FAILURE);
}

static void send_message(enum message_type type, json_object *body)
{
    SCOPED_ARENA(arena);
    struct buffer *out = buffer_new(arena, IPC_BUFFER_LIMIT);
    struct error error;

    if (!frame_encode(out, type, json_print(arena, body), &error))
        leave(&error);
    /* If the supervisor has hung up, the next read finds that out. */
    while (out->length > 0 && frame_write_some(SOCKET, out, &error))
        continue;
}

/* NULL once the supervisor has hung up. */
static json_object *receive_message(struct arena *arena, enum message_type expected)
{
    struct message message;
    struct error error;

    do {
        if (!frame_decode(arena, &inbox, &message, &error))
            leave(&error);
    } while (!message.body && frame_read_some(SOCKET, &inbox, &error));
    if (message.body && message.type != expected) {
        error_set(&error, NO_REASON, "it sent message %d out of turn", message.type);
        leave(&error);
    }
    return message.body;
}

json_object *job_look_up(struct job *job, json_object *lookup)
{
    send_message(MESSAGE_LOOKUP, lookup);
    json_object *found = receive_message(job->arena, MESSAGE_FOUND);
    if (!found)
        _exit(EXIT_FAILURE);
    return found;
}

void job_again_after(struct job *job, double seconds)
{
    seconds = fmax(seconds, 0.1);
    job->again_after = job->again_after > 0 ? fmin(job->again_after, seconds) : seconds;
}

double job_seconds_left(const struct job *job)
{
    const char *program = worker_programs[job_kinds[job->kind].worker];
    double deadline =
        config_seconds(job->config, text_format(job->arena, "workers.%s.deadline", program));

    return job->started_at + deadline - fmin(deadline / 2, REPORT_SECONDS) - clock_steady();
}

void job_extend_deadline(struct job *job, double seconds)
{
    job->started_at = clock_steady() + seconds;
    send_message(MESSAGE_EXTEND, json_build(job->arena, "{seconds: %ld}", lround(seconds)));
}

void job_was_busy(struct job *job, double seconds)
{
    send_message(MESSAGE_BUSY,
                 json_build(job->arena, "{milliseconds: %ld}", lround(seconds * 1000)));
}

bool job_lost_race(struct job *job)
{
    job->stale = true;
    return fail(&job->error, "an object changed under it");
}

bool job_error_is_reportable(const struct job *job)
{
    return !job->stale && (job->error.reason || job->failures >= FAILURES_UNTIL_REPORTED);
}

static json_object *run(struct job *job, job_function *function)
{
    const char *name = job_kinds[job->kind].name, *key = object_key(job->arena, job->object);

    log_set_subject(name, key);
    title_set(text_format(job->arena, "%s %s", name, key));
    job->kube->unauthorized = job->kube->was_used = false;
    bool done = function(job);
    title_set("idle");
    log_set_subject(NULL, NULL);

    enum outcome outcome = done                ? OUTCOME_DONE
                           : job->stale        ? OUTCOME_STALE
                           : job->error.reason ? OUTCOME_REFUSED
                                               : OUTCOME_RETRY;
    return json_build(
        job->arena,
        "{outcome: %d, againAfter: %ld, error: %s, unauthorized: %p, saw: %s, askedServer: %p,"
        " memo: %ld}",
        outcome, lround(job->again_after * 1000), done ? NULL : job->error.text,
        json_boolean(job->arena, job->kube->unauthorized),
        text_or(job->newer_version, json_text(job->object, "metadata.resourceVersion")),
        json_boolean(job->arena, job->kube->was_used), job->memo);
}

/* `kept` holds what the supervisor sends only when it has changed. */
static void keep_news(json_object *kept, json_object *message)
{
    if (json_at(message, "access"))
        json_put(kept, "access", json_at(message, "access"));
    if (json_at(message, "config"))
        json_put(kept, "config", json_at(message, "config"));
    log_configure(json_text(kept, "config.log.level"), json_text(kept, "config.log.format"));
}

static bool serve_one(job_function *const functions[JOB_KIND_COUNT], struct kube *kube,
                      json_object *kept)
{
    SCOPED_ARENA(arena);
    json_object *order = receive_message(arena, MESSAGE_JOB);
    long kind = json_integer(order, "job", -1);

    if (!order)
        return false;
    if (kind < 0 || kind >= JOB_KIND_COUNT || !functions[kind])
        leave(&(struct error){.text = "it sent a job that is another worker's"});
    keep_news(kept, order);
    kube->access = json_at(kept, "access");

    struct job job = {.arena = arena,
                      .kind = kind,
                      .object = json_at(order, "object"),
                      .config = json_at(kept, "config"),
                      .kube = kube,
                      .failures = (unsigned)json_integer(order, "failures", 0),
                      .memo = json_integer(order, "memo", 0),
                      .started_at = clock_steady()};
    send_message(MESSAGE_RESULT, run(&job, functions[kind]));
    return true;
}

/* The heap stays as large as the largest job made it. Not after every job, which would be slow. */
static void give_memory_back(void)
{
    static double last_time;
    struct pollfd next_job = {SOCKET, POLLIN, 0};

    if (clock_steady() - last_time < TRIM_SECONDS &&
        (inbox.length > 0 || poll(&next_job, 1, TRIM_SECONDS * 1000) != 0))
        return;
    malloc_trim(0);
    last_time = clock_steady();
}

static void on_supervisor_died(int signal_number)
{
    kill(0, SIGKILL);
}

int job_main(int count, char **arguments, job_function *const functions[JOB_KIND_COUNT])
{
    SCOPED_ARENA(arena);
    struct stat socket;
    struct error error;

    if (fstat(SOCKET, &socket) != 0 || !S_ISSOCK(socket.st_mode) || getpgrp() != getpid()) {
        log_error("this is a part of " PACKAGE_NAME ", which starts it; run that instead");
        return EXIT_FAILURE;
    }
    if (signal(SIGUSR1, on_supervisor_died) == SIG_ERR || signal(SIGPIPE, SIG_IGN) == SIG_ERR ||
        curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        log_error("cannot set up signals and libcurl; check its installation");
        return EXIT_FAILURE;
    }
    json_object *kept = json_build(arena, "{}");
    struct kube kube = {.curl = transport_new(arena), .free_form = kind_free_form_keys};

    keep_news(kept, receive_message(arena, MESSAGE_HELLO));
    if (!fence_obey(STDIN_FILENO, &error)) {
        log_error("%s", error.text);
        return EXIT_FAILURE;
    }
    title_take_over(count, arguments);
    title_set("idle");
    send_message(MESSAGE_READY, json_build(arena, "{}"));
    while (serve_one(functions, &kube, kept))
        give_memory_back();
    return EXIT_SUCCESS;
}
