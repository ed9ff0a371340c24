/* The HTTP endpoints, on libmicrohttpd within the default loop. */
#include "supervisor/endpoints.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/listen.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "supervisor/metrics.h"
#include "supervisor/object_metrics.h"
#include "supervisor/scrape.h"
#include "supervisor/timer.h"
#include "supervisor/worker_pools.h"

/* One client that opens many and says nothing must not lock the kubelet's probes out. */
enum { MAX_CONNECTIONS = 128, MAX_CONNECTIONS_EACH = 32, IDLE_SECONDS = 10 };

enum { BLOCK_SIZE = 32 << 10 }; /* of the metrics; the loop turns between two blocks */

/* Without a free descriptor a connection stays in the backlog, and would keep the loop spinning. */
#define PAUSE_SECONDS 0.002

struct endpoints {
    struct supervisor *supervisor;
    char *address; /* NULL while they listen nowhere */
    struct MHD_Daemon *server;
    ev_io activity;
    ev_timer pause, due;
};

struct page {
    unsigned status;
    const char *text;
    const struct tenant_metrics *tenants; /* that follow the text, or NULL */
};

static struct page serve_metrics(struct arena *arena, struct endpoints *endpoints,
                                 const char *authorization)
{
    struct supervisor *supervisor = endpoints->supervisor;
    struct metrics *metrics = supervisor->metrics;
    struct error refusal;
    enum scrape_access access =
        scrape_check_access(supervisor->config, endpoints->address, authorization, &refusal);

    if (access != SCRAPE_ALLOWED)
        return (struct page){access == SCRAPE_CLOSED ? MHD_HTTP_FORBIDDEN : MHD_HTTP_UNAUTHORIZED,
                             text_format(arena, "%s\n", refusal.text)};
    metrics_set(metrics, METRIC_BUILD_INFO, "version=\"" PACKAGE_VERSION "\"", 1);
    metrics_set(metrics, METRIC_READY, "", !supervisor_hindrance(arena, supervisor));
    metrics_set(metrics, METRIC_LEADER, "", supervisor->leading);
    if (supervisor->worker_pools)
        worker_pools_measure(supervisor->worker_pools);
    return (struct page){MHD_HTTP_OK, metrics_print(arena, metrics),
                         object_metrics_of_tenants(supervisor->object_metrics)};
}

static struct page serve(struct arena *arena, struct endpoints *endpoints, const char *method,
                         const char *path, const char *authorization)
{
    struct supervisor *supervisor = endpoints->supervisor;

    if (!text_is_among(method, TEXTS("GET", "HEAD")))
        return (struct page){MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are served\n"};
    if (text_equal(path, "/metrics"))
        return serve_metrics(arena, endpoints, authorization);
    /* Only what a restart or a standby may mend: neither helps against the API server. */
    if (text_equal(path, "/healthz") && supervisor->failing_workers)
        return (struct page){MHD_HTTP_SERVICE_UNAVAILABLE,
                             text_format(arena, "no %s stays up\n", supervisor->failing_workers)};
    if (text_equal(path, "/healthz"))
        return (struct page){MHD_HTTP_OK, "ok\n"};
    if (text_equal(path, "/readyz"))
        return (struct page){supervisor_hindrance(arena, supervisor) ? MHD_HTTP_SERVICE_UNAVAILABLE
                                                                     : MHD_HTTP_OK,
                             text_format(arena, "%s\n", supervisor_state(arena, supervisor))};
    return (struct page){MHD_HTTP_NOT_FOUND, "try /metrics, /healthz or /readyz\n"};
}

static ssize_t on_block_wanted(void *scrape, uint64_t position, char *bytes, size_t size)
{
    size_t length = scrape_read(scrape, bytes, size);

    return length > 0 ? (ssize_t)length : MHD_CONTENT_READER_END_OF_STREAM;
}

static void on_scrape_ended(void *scrape)
{
    scrape_free(scrape);
}

static struct MHD_Response *response_of(const struct page *page)
{
    if (!page->tenants)
        return MHD_create_response_from_buffer(strlen(page->text), (void *)page->text,
                                               MHD_RESPMEM_MUST_COPY);
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, on_block_wanted,
                                             scrape_new(page->text, page->tenants),
                                             on_scrape_ended);
}

static enum MHD_Result on_request(void *endpoints, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state)
{
    SCOPED_ARENA(arena);
    struct page page = serve(
        arena, endpoints, method, path,
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION));
    struct MHD_Response *response = memory_checked(response_of(&page));
    enum MHD_Result result = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                                                     "text/plain; version=0.0.4; charset=utf-8");

    if (result == MHD_YES && page.status == MHD_HTTP_UNAUTHORIZED)
        result = MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (result == MHD_YES)
        result = MHD_queue_response(connection, page.status, response);
    MHD_destroy_response(response);
    return result;
}

static void advance(struct endpoints *endpoints)
{
    MHD_UNSIGNED_LONG_LONG milliseconds;

    if (MHD_run(endpoints->server) != MHD_YES)
        log_debug("libmicrohttpd could not take its turn");
    ev_timer_stop(EV_DEFAULT, &endpoints->due);
    if (MHD_get_timeout(endpoints->server, &milliseconds) == MHD_YES)
        timer_set(&endpoints->due, (double)milliseconds / 1000);
}

static void on_activity(struct ev_loop *loop, ev_io *watcher, int events)
{
    struct endpoints *endpoints = watcher->data;

    advance(endpoints);
    ev_io_stop(loop, watcher);
    timer_set(&endpoints->pause, PAUSE_SECONDS);
}

static void on_pause_ended(struct ev_loop *loop, ev_timer *timer, int events)
{
    ev_io_start(loop, &((struct endpoints *)timer->data)->activity);
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    advance(timer->data);
}

static void close_down(void *resource)
{
    struct endpoints *endpoints = resource;

    ev_io_stop(EV_DEFAULT, &endpoints->activity);
    ev_timer_stop(EV_DEFAULT, &endpoints->pause);
    ev_timer_stop(EV_DEFAULT, &endpoints->due);
    if (endpoints->server)
        MHD_stop_daemon(endpoints->server);
    endpoints->server = NULL;
    free(endpoints->address);
    endpoints->address = NULL;
}

static bool open_up(struct endpoints *endpoints, const char *address, struct error *error)
{
    if (!address || text_equal(address, "off"))
        return true;
    int listener = listen_on(address, error);
    if (listener < 0)
        return false;
    /* It owns the socket from here on, also if it fails. */
    endpoints->server = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, on_request, endpoints, MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_PER_IP_CONNECTION_LIMIT,
        (unsigned)MAX_CONNECTIONS_EACH, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_END);
    const union MHD_DaemonInfo *info =
        endpoints->server ? MHD_get_daemon_info(endpoints->server, MHD_DAEMON_INFO_EPOLL_FD) : NULL;
    if (!info) {
        close_down(endpoints);
        return fail(error, "libmicrohttpd cannot serve on %s", address);
    }
    endpoints->address = memory_copy_text(address);
    ev_io_set(&endpoints->activity, info->epoll_fd, EV_READ);
    ev_io_start(EV_DEFAULT, &endpoints->activity);
    return true;
}

/* The old socket goes first, since it may have the same port on another address. */
bool endpoints_listen(struct endpoints *endpoints, const char *address, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *before = json_text(json_string(arena, endpoints->address), "");
    struct error second;

    if (text_equal(address, before))
        return true;
    close_down(endpoints);
    if (open_up(endpoints, address, error))
        return true;
    if (!open_up(endpoints, before, &second))
        log_warning("%s; the next reload tries again", second.text);
    return false;
}

struct endpoints *endpoints_new(struct arena *arena, struct supervisor *supervisor)
{
    struct endpoints *endpoints = arena_alloc(arena, sizeof *endpoints);

    endpoints->supervisor = supervisor;
    ev_init(&endpoints->activity, on_activity);
    ev_init(&endpoints->pause, on_pause_ended);
    ev_init(&endpoints->due, on_due);
    endpoints->activity.data = endpoints->pause.data = endpoints->due.data = endpoints;
    return arena_keep(arena, endpoints, close_down);
}
