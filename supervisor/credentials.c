/* Keeping credentials fresh without blocking the loop. */
#include "supervisor/credentials.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/timestamp.h"
#include "lib/kube/access.h"
#include "supervisor/timer.h"

#define REREAD_SECONDS 5.0
#define LEAST_PAUSE 1.0
#define LONGEST_PAUSE 30.0

struct credentials {
    struct supervisor *supervisor;
    json_object *source;
    ev_timer refresh;
    double refreshed_at;
    unsigned failures;

    struct arena *current; /* holds the next two */
    json_object *access, *login;
    unsigned revision;
    double login_due; /* when the plugin is to run again */

    struct arena *run; /* holds the plugin's process while there is one */
    struct process plugin;
    ev_child plugin_ended;
    ev_timer plugin_overdue;
};

static bool adopt(struct credentials *credentials, json_object *login, struct error *error)
{
    SCOPED_ARENA(scratch);
    json_object *access = access_read(scratch, credentials->source, error);

    if (!access)
        return false;
    struct arena *next = arena_new();
    access = json_merge(next, access, login);
    credentials->revision += !json_equal(access, credentials->access);
    credentials->access = access;
    credentials->login = json_copy(next, login);
    arena_free(credentials->current);
    credentials->current = next;

    if (credentials->failures > 0)
        log_info("the credentials are in order again");
    credentials->failures = 0;
    timer_set(&credentials->refresh, fmin(REREAD_SECONDS, credentials->login_due - clock_steady()));
    return true;
}

/* The last good credentials stay in use. */
static void note_failure(struct credentials *credentials, const struct error *error)
{
    if (!credentials->access) {
        supervisor_give_up(credentials->supervisor, error->text);
        return;
    }
    if (credentials->failures++ == 0)
        log_warning("cannot renew the credentials, and will keep trying: %s", error->text);
    timer_set(&credentials->refresh,
              backoff_delay(credentials->failures, LEAST_PAUSE, LONGEST_PAUSE));
}

static void forget_plugin(struct credentials *credentials)
{
    ev_child_stop(EV_DEFAULT, &credentials->plugin_ended);
    ev_timer_stop(EV_DEFAULT, &credentials->plugin_overdue);
    arena_free(credentials->run);
    credentials->run = NULL;
}

static bool take_answer(struct credentials *credentials, int wait_status, struct error *error)
{
    time_t expires;

    if (!WIFEXITED(wait_status) && !ev_is_active(&credentials->plugin_overdue))
        return fail(error, "it gave no answer in time; run it by hand and log in");
    if (!process_collect(credentials->run, &credentials->plugin, wait_status, error))
        return fail(error, "it %s; run it by hand", error->text);
    json_object *login =
        access_read_plugin(credentials->run, credentials->source, &credentials->plugin, error);
    if (!login)
        return false;
    /* At half its life, so that a job that starts with it can finish with it. */
    credentials->login_due = INFINITY;
    if (timestamp_parse(json_text(login, "expires"), &expires))
        credentials->login_due =
            clock_steady() + fmax(difftime(expires, time(NULL)) / 2, LEAST_PAUSE);
    return adopt(credentials, login, error);
}

static void on_plugin_ended(struct ev_loop *loop, ev_child *child, int events)
{
    struct credentials *credentials = child->data;
    struct error error;

    if (!take_answer(credentials, child->rstatus, &error)) {
        error_add_context(&error, "the kubeconfig's exec plugin %s",
                          json_text(credentials->source, "plugin.command"));
        note_failure(credentials, &error);
    }
    forget_plugin(credentials);
}

/* By both ids, since it may not have made its process group yet. */
static void kill_plugin(const struct credentials *credentials)
{
    kill(-credentials->plugin.pid, SIGKILL);
    kill(credentials->plugin.pid, SIGKILL);
}

static void on_plugin_overdue(struct ev_loop *loop, ev_timer *timer, int events)
{
    kill_plugin(timer->data);
}

static bool start_plugin(struct credentials *credentials, const struct program *program,
                         struct error *error)
{
    credentials->run = arena_new();
    if (!process_start(credentials->run, program, &credentials->plugin, error)) {
        forget_plugin(credentials);
        return false;
    }
    ev_child_set(&credentials->plugin_ended, credentials->plugin.pid, 0);
    ev_child_start(EV_DEFAULT, &credentials->plugin_ended);
    timer_set(&credentials->plugin_overdue, program->timeout);
    return true;
}

static bool refresh(struct credentials *credentials, struct error *error)
{
    SCOPED_ARENA(arena);
    struct program program;

    credentials->refreshed_at = clock_steady();
    if (credentials->run)
        return true;
    if (clock_steady() >= credentials->login_due &&
        access_plugin(arena, credentials->source, &program))
        return start_plugin(credentials, &program, error);
    if (!json_at(credentials->source, "plugin"))
        credentials->login_due = INFINITY;
    return adopt(credentials, credentials->login, error);
}

static void on_refresh(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct error error;

    if (!refresh(timer->data, &error))
        note_failure(timer->data, &error);
}

static void stop(void *resource)
{
    struct credentials *credentials = resource;

    if (credentials->run)
        kill_plugin(credentials);
    forget_plugin(credentials);
    ev_timer_stop(EV_DEFAULT, &credentials->refresh);
    arena_free(credentials->current);
}

struct credentials *credentials_start(struct arena *arena, struct supervisor *supervisor,
                                      json_object *source, struct error *error)
{
    struct credentials *credentials = arena_alloc(arena, sizeof *credentials);

    credentials->supervisor = supervisor;
    credentials->source = source;
    ev_init(&credentials->refresh, on_refresh);
    ev_init(&credentials->plugin_ended, on_plugin_ended);
    ev_init(&credentials->plugin_overdue, on_plugin_overdue);
    credentials->refresh.data = credentials;
    credentials->plugin_ended.data = credentials;
    credentials->plugin_overdue.data = credentials;
    arena_keep(arena, credentials, stop);
    return refresh(credentials, error) ? credentials : NULL;
}

json_object *credentials_access(const struct credentials *credentials)
{
    return credentials->access;
}

unsigned credentials_revision(const struct credentials *credentials)
{
    return credentials->revision;
}

void credentials_rejected(struct credentials *credentials)
{
    credentials->login_due = 0;
    if (credentials->failures == 0)
        timer_set(&credentials->refresh, credentials->refreshed_at + LEAST_PAUSE - clock_steady());
}
