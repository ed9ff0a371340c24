/* Putting a configuration into effect. */
#include "supervisor/reload.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/folder.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/config/config.h"
#include "supervisor/endpoints.h"
#include "supervisor/metrics.h"
#include "supervisor/routes.h"
#include "supervisor/systemd.h"

#define GLANCE_SECONDS 0.5

struct reload {
    struct supervisor *supervisor;
    const struct startup *startup;
    struct endpoints *endpoints;
    struct arena *current; /* holds the supervisor's `config` */
    ev_signal hang_up;

    /* The kubelet updates a ConfigMap's files by pointing this link beside them elsewhere. */
    const char *volume_link;
    char volume_version[64];
    ev_timer glance;
};

/* Nobody asked for the default address, so it is no error that another program has it. */
static bool move_endpoints(struct reload *reload, const struct config_file *file,
                           struct error *error)
{
    if (endpoints_listen(reload->endpoints, json_text(file->config, "http.listen"), error))
        return true;
    if (config_file_sets(file, "http.listen"))
        return config_file_blame(file, "http.listen", error, "free it, or change http.listen");
    log_warning("%s; set http.listen to get /metrics, /healthz and /readyz", error->text);
    return true;
}

static void adopt(struct reload *reload, json_object *config)
{
    struct arena *next = arena_new();

    reload->supervisor->config = json_copy(next, config);
    reload->supervisor->config_revision++;
    arena_free(reload->current);
    reload->current = next;
    log_configure(json_text(config, "log.level"), json_text(config, "log.format"));
}

static const char *listed(struct arena *arena, json_object *keys)
{
    const char *list = NULL;

    json_each (key, keys)
        list = list ? text_format(arena, "%s, %s", list, json_text(key, "")) : json_text(key, "");
    return list;
}

/* A job that rests for the old timers.drift must not wait that out to learn the new one. */
static bool concerns_jobs(json_object *keys)
{
    json_each (key, keys)
        if (!text_matches(json_text(key, ""), "^(workers|log|http)\\."))
            return true;
    return false;
}

static bool read_again(struct reload *reload, struct error *error)
{
    SCOPED_ARENA(arena);
    struct supervisor *supervisor = reload->supervisor;
    const char *path = reload->startup->file.name;
    struct config_file file;
    struct stat found;

    if (path && stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return fail(error, "%s is no plain file, so it cannot be read again; restart instead",
                    path);
    if (!startup_read_file(arena, path, &file, error) ||
        !startup_complete(arena, reload->startup, &file, error) ||
        !move_endpoints(reload, &file, error))
        return false;
    struct config_changes changes = config_carry_over(arena, supervisor->config, file.config);
    adopt(reload, file.config);
    if (supervisor->leading && concerns_jobs(changes.applied))
        routes_wake_all(supervisor->cache, supervisor->queue);
    if (json_count(changes.held_back) > 0)
        log_warning("%s: a change to %s needs a restart; until then the old value holds", file.name,
                    listed(arena, changes.held_back));
    log_info("reloaded the configuration; changed: %s",
             text_or(listed(arena, changes.applied), "nothing"));
    return true;
}

static void reload_now(struct reload *reload)
{
    struct error error;

    systemd_reloading(reload->supervisor);
    bool good = read_again(reload, &error);
    if (!good)
        log_error("%s. The old configuration stays", error.text);
    metrics_set(reload->supervisor->metrics, METRIC_CONFIG_OK, "", good);
    systemd_reloaded(reload->supervisor);
}

static void on_hang_up(struct ev_loop *loop, ev_signal *watcher, int events)
{
    reload_now(watcher->data);
}

static bool volume_has_changed(struct reload *reload)
{
    char version[sizeof reload->volume_version] = "";

    if (readlink(reload->volume_link, version, sizeof version - 1) < 0 ||
        text_equal(version, reload->volume_version))
        return false;
    memcpy(reload->volume_version, version, sizeof version);
    return true;
}

static void on_glance(struct ev_loop *loop, ev_timer *timer, int events)
{
    if (volume_has_changed(timer->data))
        reload_now(timer->data);
}

bool reload_defer(bool deferred)
{
    sigset_t hang_up;

    return sigemptyset(&hang_up) == 0 && sigaddset(&hang_up, SIGHUP) == 0 &&
           sigprocmask(deferred ? SIG_BLOCK : SIG_UNBLOCK, &hang_up, NULL) == 0;
}

static void stop(void *resource)
{
    struct reload *reload = resource;

    reload_defer(true);
    ev_signal_stop(EV_DEFAULT, &reload->hang_up);
    ev_timer_stop(EV_DEFAULT, &reload->glance);
    arena_free(reload->current);
}

bool reload_start(struct arena *arena, struct supervisor *supervisor, const struct startup *startup,
                  struct error *error)
{
    struct reload *reload = arena_keep(arena, arena_alloc(arena, sizeof *reload), stop);

    *reload = (struct reload){supervisor, startup, endpoints_new(arena, supervisor)};
    ev_signal_init(&reload->hang_up, on_hang_up, SIGHUP);
    ev_timer_init(&reload->glance, on_glance, GLANCE_SECONDS, GLANCE_SECONDS);
    reload->hang_up.data = reload->glance.data = reload;
    ev_signal_start(EV_DEFAULT, &reload->hang_up);
    if (startup->file.name) {
        reload->volume_link = text_format(arena, "%s/..data", folder_of(arena, startup->file.name));
        if (volume_has_changed(reload))
            ev_timer_start(EV_DEFAULT, &reload->glance);
    }
    adopt(reload, startup->file.config);
    metrics_set(supervisor->metrics, METRIC_CONFIG_OK, "", true);
    return move_endpoints(reload, &startup->file, error) &&
           (reload_defer(false) || fail(error, "cannot take SIGHUP: %s", strerror(errno)));
}
