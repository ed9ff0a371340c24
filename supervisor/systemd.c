/* The sd_notify protocol. */
#include "supervisor/systemd.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "supervisor/worker_pools.h"

#ifdef HAVE_LIBSYSTEMD
#include <systemd/sd-daemon.h>
#else
#define sd_notify(unset, message) 0
#define sd_watchdog_enabled(unset, microseconds_r) 0
#endif

#define STATUS_SECONDS 0.25

struct reporter {
    const struct supervisor *supervisor;
    ev_timer status, watchdog;
    bool said_ready, said_stopping;
    char said_status[256];
};

static bool tell(const char *message)
{
    return sd_notify(false, message) > 0;
}

static bool is_in_service(const struct supervisor *supervisor)
{
    return supervisor->synced && supervisor->has_role && !supervisor->draining;
}

static const char *status_line(struct arena *arena, const struct supervisor *supervisor)
{
    const struct cache *cache = supervisor->cache;

    return text_format(arena, "STATUS=%s; Nextclouds: %zu, applications: %zu, running jobs: %zu",
                       supervisor_state(arena, supervisor), cache_count(cache, KIND_CLAIM),
                       cache_count(cache, KIND_APPLICATION),
                       worker_pools_busy(supervisor->worker_pools));
}

static void on_status_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    SCOPED_ARENA(arena);
    struct reporter *reporter = timer->data;
    const struct supervisor *supervisor = reporter->supervisor;
    const char *status = status_line(arena, supervisor);

    if (!text_equal(status, reporter->said_status) && tell(status))
        (void)snprintf(reporter->said_status, sizeof reporter->said_status, "%s", status);
    if (supervisor->draining && !reporter->said_stopping)
        reporter->said_stopping = tell("STOPPING=1");
    else if (is_in_service(supervisor) && !reporter->said_ready)
        reporter->said_ready = tell("READY=1");
}

static void on_watchdog_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    tell("WATCHDOG=1");
}

static void stop(void *resource)
{
    struct reporter *reporter = resource;

    if (!reporter->said_stopping)
        tell("STOPPING=1");
    ev_timer_stop(EV_DEFAULT, &reporter->status);
    ev_timer_stop(EV_DEFAULT, &reporter->watchdog);
}

void systemd_start(struct arena *arena, const struct supervisor *supervisor)
{
    struct reporter *reporter = arena_alloc(arena, sizeof *reporter);
    uint64_t microseconds = 0;

    if (!getenv("NOTIFY_SOCKET"))
        return;
    if (!tell("STATUS=starting"))
        log_warning("cannot tell systemd that we are up; build with libsystemd, or use Type=exec");
    reporter->supervisor = supervisor;
    ev_timer_init(&reporter->status, on_status_due, 0, STATUS_SECONDS);
    reporter->status.data = reporter;
    ev_timer_start(EV_DEFAULT, &reporter->status);
    if (sd_watchdog_enabled(false, &microseconds) > 0) {
        ev_timer_init(&reporter->watchdog, on_watchdog_due, 0, (double)microseconds / 3e6);
        ev_timer_start(EV_DEFAULT, &reporter->watchdog);
    }
    arena_keep(arena, reporter, stop);
}

/* Out of service, the READY=1 that ends a reload would be untrue. */
void systemd_reloading(const struct supervisor *supervisor)
{
    SCOPED_ARENA(arena);

    if (is_in_service(supervisor))
        tell(text_format(arena, "RELOADING=1\nMONOTONIC_USEC=%.0f", ceil(clock_steady() * 1e6)));
}

void systemd_reloaded(const struct supervisor *supervisor)
{
    if (is_in_service(supervisor))
        tell("READY=1");
}
