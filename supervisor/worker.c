/* Talking to one worker, and cleaning up after it. */
#include "supervisor/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/config/config.h"
#include "supervisor/credentials.h"
#include "supervisor/drift.h"
#include "supervisor/metrics.h"
#include "supervisor/timer.h"

#define START_SECONDS 30.0
#define LEAVE_SECONDS 10.0
#define WATCH_LAG_SECONDS 2.0
#define PATIENCE_SECONDS 5.0

static void hang_up(struct worker *worker)
{
    ev_io_stop(EV_DEFAULT, &worker->readable);
    ev_io_stop(EV_DEFAULT, &worker->writable);
    ev_timer_stop(EV_DEFAULT, &worker->patience);
    ev_timer_stop(EV_DEFAULT, &worker->deadline);
    if (worker->socket >= 0)
        close(worker->socket);
    worker->socket = -1;
}

/* By both ids, since it may not have made its process group yet. */
static void kill_with_children(const struct worker *worker)
{
    kill(-worker->pid, SIGKILL);
    kill(worker->pid, SIGKILL);
}

/* Its task stays with it until it is reaped, so that the key cannot run twice at once. */
static void abandon(struct worker *worker, const char *why)
{
    if (why)
        log_warning("killing %s %d: %s", worker_programs[worker->kind], worker->pid, why);
    kill_with_children(worker);
    hang_up(worker);
    worker->crashed = true;
    worker->state = WORKER_LEAVING;
}

static void flush(struct worker *worker)
{
    struct error error;

    if (!frame_write_some(worker->socket, &worker->out, &error))
        abandon(worker, NULL);
    else if (worker->out.length > 0)
        ev_io_start(EV_DEFAULT, &worker->writable);
    else
        ev_io_stop(EV_DEFAULT, &worker->writable);
}

static void send_message(struct worker *worker, enum message_type type, const char *payload)
{
    struct error error;

    if (frame_encode(&worker->out, type, payload, &error))
        flush(worker);
    else
        abandon(worker, error.text);
}

static void become_idle(struct worker *worker)
{
    ev_timer_stop(EV_DEFAULT, &worker->deadline);
    ev_timer_stop(EV_DEFAULT, &worker->patience);
    worker->state = WORKER_IDLE;
    worker->idle_since = clock_steady();
}

static const char *job_labels(struct arena *arena, enum job_kind job)
{
    return text_format(arena, "kind=\"%s\"", job_kinds[job].name);
}

static const char *result_labels(struct arena *arena, enum job_kind job, enum outcome outcome)
{
    static const char *const results[] = {[OUTCOME_DONE] = "done",
                                          [OUTCOME_STALE] = "stale",
                                          [OUTCOME_RETRY] = "failed",
                                          [OUTCOME_REFUSED] = "refused"};

    return text_format(arena, "%s,result=\"%s\"", job_labels(arena, job), results[outcome]);
}

void worker_declare_metrics(struct metrics *metrics)
{
    SCOPED_ARENA(arena);

    for (enum job_kind job = 0; job < JOB_KIND_COUNT; job++)
        for (enum outcome outcome = 0; outcome <= OUTCOME_REFUSED; outcome++)
            metrics_declare(metrics, METRIC_JOBS, result_labels(arena, job, outcome));
}

static void report(const struct worker *worker, enum outcome outcome, const char *trouble)
{
    SCOPED_ARENA(arena);
    const struct task *task = worker->task;
    struct metrics *metrics = worker->supervisor->metrics;
    unsigned attempt = task->failures + 1;

    metrics_add(metrics, METRIC_JOBS, result_labels(arena, task->job, outcome), 1);
    metrics_observe(metrics, METRIC_JOB_TIME, job_labels(arena, task->job),
                    clock_steady() - worker->busy_since);
    log_set_subject(job_kinds[task->job].name, task->key);
    /* A job that keeps failing is mentioned on attempts 1, 2, 4, 8 and so on. */
    if (outcome == OUTCOME_RETRY)
        log_line((attempt & (attempt - 1)) == 0 ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG,
                 "attempt %u failed, and will be retried: %s", attempt, trouble);
    else
        log_debug("%s", outcome == OUTCOME_DONE ? "done" : trouble);
    log_set_subject(NULL, NULL);
}

static void finish_task(struct worker *worker, enum outcome outcome, double again_after,
                        const char *trouble)
{
    struct task *task = worker->task;

    report(worker, outcome, trouble);
    worker->task = NULL;
    queue_finish(task, outcome, again_after);
}

/* A run that does not see what the last one wrote would write and announce it again. */
static void await_cache(const struct worker *worker, const char *saw)
{
    struct task *task = worker->task;
    const struct cached *subject =
        cache_find(worker->supervisor->cache, job_kinds[task->job].subject, task->key);
    long version;

    if (subject && subject->version > 0 && text_to_integer(saw, &version) &&
        subject->version < version)
        queue_await_version(task, version, WATCH_LAG_SECONDS);
}

static bool take_result(struct worker *worker, json_object *result)
{
    long outcome = json_integer(result, "outcome", -1);

    if (outcome < OUTCOME_DONE || outcome > OUTCOME_REFUSED)
        return false;
    if (json_flag(result, "unauthorized", false))
        credentials_rejected(worker->supervisor->credentials);
    worker->task->memo = json_integer(result, "memo", 0);
    await_cache(worker, json_text(result, "saw"));
    bool from_cache_alone = (outcome == OUTCOME_DONE || outcome == OUTCOME_REFUSED) &&
                            !json_flag(result, "askedServer", true);
    double again_after = drift_end_run(worker->supervisor->drift, worker->task, from_cache_alone,
                                       (double)json_integer(result, "againAfter", 0) / 1000);
    finish_task(worker, outcome, again_after, text_or(json_text(result, "error"), ""));
    become_idle(worker);
    return true;
}

static void set_deadline(struct worker *worker, double extra_seconds)
{
    json_object *limits =
        json_at(json_at(worker->supervisor->config, "workers"), worker_programs[worker->kind]);
    timer_set(&worker->deadline, config_seconds(limits, "deadline") + fmax(extra_seconds, 0));
}

static void add_patience(struct worker *worker, double seconds)
{
    if (ev_is_active(&worker->patience))
        timer_set(&worker->patience,
                  ev_timer_remaining(EV_DEFAULT, &worker->patience) + fmax(seconds, 0));
}

static bool take_message(struct arena *arena, struct worker *worker, const struct message *message)
{
    if (message->type == MESSAGE_READY && worker->state == WORKER_STARTING) {
        become_idle(worker);
        return true;
    }
    if (message->type == MESSAGE_RESULT && worker->task)
        return take_result(worker, message->body);
    if (message->type == MESSAGE_EXTEND && worker->task) {
        set_deadline(worker, (double)json_integer(message->body, "seconds", 0));
        return true;
    }
    if (message->type == MESSAGE_BUSY && worker->task) {
        add_patience(worker, (double)json_integer(message->body, "milliseconds", 0) / 1000);
        return true;
    }
    if (message->type != MESSAGE_LOOKUP || !worker->task)
        return false;
    const char *found = cache_answer(arena, worker->supervisor->cache, message->body);
    if (!found)
        return false;
    drift_note_lookup(worker->supervisor->drift, worker->task, message->body);
    send_message(worker, MESSAGE_FOUND, found);
    return true;
}

static void on_readable(struct ev_loop *loop, ev_io *watcher, int events)
{
    SCOPED_ARENA(arena);
    struct worker *worker = watcher->data;
    struct message message;
    struct error error;

    if (!frame_read_some(worker->socket, &worker->in, &error))
        abandon(worker, NULL); /* how it ended will say more */
    while (worker->socket >= 0) {
        if (!frame_decode(arena, &worker->in, &message, &error))
            abandon(worker, error.text);
        else if (!message.body)
            break;
        else if (!take_message(arena, worker, &message))
            abandon(worker, "it sent a message that makes no sense now");
    }
}

static void on_writable(struct ev_loop *loop, ev_io *watcher, int events)
{
    flush(watcher->data);
}

static void on_deadline(struct ev_loop *loop, ev_timer *timer, int events)
{
    const struct worker *worker = timer->data;
    abandon(timer->data, worker->task ? "its job ran past its deadline" : "it does not respond");
}

static void on_patience_ended(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct worker *worker = timer->data;

    worker->state = WORKER_WAITING;
    queue_note_slow(worker->task);
}

static void on_ended(struct ev_loop *loop, ev_child *child, int events)
{
    SCOPED_ARENA(arena);
    struct worker *worker = child->data;
    const char *end = text_format(arena, "%s %d %s", worker_programs[worker->kind], worker->pid,
                                  process_describe_end(arena, child->rstatus));

    ev_child_stop(loop, child);
    hang_up(worker);
    kill(-worker->pid, SIGKILL);
    worker->crashed |= worker->state != WORKER_LEAVING;
    worker->state = WORKER_ENDED;
    if (worker->task)
        finish_task(worker, OUTCOME_RETRY,
                    drift_end_run(worker->supervisor->drift, worker->task, false, 0), end);
    else if (worker->crashed || child->rstatus != 0)
        log_warning("%s", end);
}

static void start_watchers(struct worker *worker)
{
    ev_io_init(&worker->readable, on_readable, worker->socket, EV_READ);
    ev_io_init(&worker->writable, on_writable, worker->socket, EV_WRITE);
    ev_child_init(&worker->ended, on_ended, worker->pid, 0);
    ev_init(&worker->deadline, on_deadline);
    ev_init(&worker->patience, on_patience_ended);
    worker->readable.data = worker->writable.data = worker->ended.data = worker;
    worker->deadline.data = worker->patience.data = worker;
    ev_io_start(EV_DEFAULT, &worker->readable);
    ev_child_start(EV_DEFAULT, &worker->ended);
    timer_set(&worker->deadline, START_SECONDS);
}

struct worker *worker_start(struct supervisor *supervisor, enum worker_kind kind,
                            struct error *error)
{
    SCOPED_ARENA(arena);
    const char *path =
        text_format(arena, "%s/%s", supervisor->worker_folder, worker_programs[kind]);
    int pair[2];
    pid_t pid;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) {
        error_set(error, NO_REASON, "cannot make a socket for %s: %s", path, strerror(errno));
        return NULL;
    }
    arena_keep_descriptor(arena, pair[1]);
    if (!(fcntl(pair[0], F_SETFL, O_NONBLOCK) == 0 || fail(error, "fcntl: %s", strerror(errno))) ||
        !process_start_leader(path, supervisor->fence, pair[1], &pid, error)) {
        close(pair[0]);
        return NULL;
    }
    struct worker *worker = memory_alloc(sizeof *worker);
    *worker = (struct worker){.supervisor = supervisor,
                              .kind = kind,
                              .pid = pid,
                              .socket = pair[0],
                              .config_revision = supervisor->config_revision,
                              .in.limit = IPC_BUFFER_LIMIT,
                              .out.limit = IPC_BUFFER_LIMIT};
    start_watchers(worker);
    send_message(worker, MESSAGE_HELLO,
                 json_print(arena, json_build(arena, "{config: %p}", supervisor->config)));
    return worker;
}

void worker_assign(struct worker *worker, struct task *task, const struct cached *subject)
{
    SCOPED_ARENA(arena);
    const struct supervisor *supervisor = worker->supervisor;
    unsigned revision = credentials_revision(supervisor->credentials);
    json_object *access =
        revision == worker->access_revision ? NULL : credentials_access(supervisor->credentials);
    json_object *config =
        supervisor->config_revision == worker->config_revision ? NULL : supervisor->config;
    double patience = job_kinds[task->job].patience;

    worker->busy_since = clock_steady();
    metrics_observe(supervisor->metrics, METRIC_QUEUE_WAIT, job_labels(arena, task->job),
                    worker->busy_since - task->lined_up_at);
    worker->config_revision = supervisor->config_revision;
    worker->access_revision = revision;
    worker->task = task;
    worker->state = WORKER_BUSY;
    drift_begin_run(supervisor->drift, task);
    set_deadline(worker, 0);
    timer_set(&worker->patience, patience > 0 ? patience : PATIENCE_SECONDS);
    /* By hand, so that the cached text need not be parsed. */
    send_message(worker, MESSAGE_JOB,
                 text_format(arena,
                             "{\"job\":%d,\"failures\":%u,\"memo\":%ld,"
                             "\"access\":%s,\"config\":%s,\"object\":%s}",
                             task->job, task->failures, task->memo, json_print(arena, access),
                             json_print(arena, config), cache_entry_text(arena, subject)));
}

void worker_dismiss(struct worker *worker)
{
    hang_up(worker);
    worker->state = WORKER_LEAVING;
    timer_set(&worker->deadline, LEAVE_SECONDS);
}

void worker_halt(struct worker *worker)
{
    kill_with_children(worker);
    worker_dismiss(worker);
}

void worker_free(struct worker *worker)
{
    if (worker->state != WORKER_ENDED)
        kill_with_children(worker);
    hang_up(worker);
    ev_child_stop(EV_DEFAULT, &worker->ended);
    buffer_clear(&worker->in);
    buffer_clear(&worker->out);
    free(worker);
}
