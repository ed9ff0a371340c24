/* The glue between libcurl's sockets and timer and libev's. */
#include "supervisor/http.h"

#include <ev.h>
#include <stdlib.h>

#include "lib/base/log.h"
#include "supervisor/timer.h"

struct http {
    CURLM *multi;
    ev_timer timer;
    http_finished *finished;
};

static void insist(CURLMcode code)
{
    if (code != CURLM_OK) {
        log_error("bug: libcurl's multi interface failed: %s", curl_multi_strerror(code));
        abort();
    }
}

static void advance(struct http *http, curl_socket_t socket, int events)
{
    int count;

    insist(curl_multi_socket_action(http->multi, socket, events, &count));
    for (const CURLMsg *message; (message = curl_multi_info_read(http->multi, &count));) {
        CURLcode code = message->data.result;
        char *context = NULL;
        if (curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &context) != CURLE_OK)
            insist(CURLM_BAD_EASY_HANDLE);
        http_cancel(http, message->easy_handle);
        http->finished(context, code);
    }
}

static void on_socket_ready(struct ev_loop *loop, ev_io *watcher, int events)
{
    advance(watcher->data, watcher->fd,
            (events & EV_READ ? CURL_CSELECT_IN : 0) | (events & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    advance(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static int on_socket_change(CURL *curl, curl_socket_t socket, int wanted, void *context,
                            void *assigned)
{
    struct http *http = context;
    ev_io *watcher = assigned;

    if (watcher)
        ev_io_stop(EV_DEFAULT, watcher);
    if (wanted == CURL_POLL_REMOVE) {
        free(watcher);
        return 0;
    }
    if (!watcher) {
        watcher = memory_alloc(sizeof *watcher);
        insist(curl_multi_assign(http->multi, socket, watcher));
    }
    ev_io_init(watcher, on_socket_ready, socket,
               (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0));
    watcher->data = http;
    ev_io_start(EV_DEFAULT, watcher);
    return 0;
}

static int on_timer_change(CURLM *multi, long milliseconds, void *context)
{
    struct http *http = context;

    ev_timer_stop(EV_DEFAULT, &http->timer);
    if (milliseconds >= 0)
        timer_set(&http->timer, (double)milliseconds / 1000);
    return 0;
}

static void release(void *resource)
{
    struct http *http = resource;

    insist(curl_multi_cleanup(http->multi));
    ev_timer_stop(EV_DEFAULT, &http->timer);
}

struct http *http_new(struct arena *arena, http_finished *finished)
{
    struct http *http = arena_alloc(arena, sizeof *http);

    http->multi = memory_checked(curl_multi_init());
    http->finished = finished;
    ev_init(&http->timer, on_timer);
    http->timer.data = http;
    insist(curl_multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change));
    insist(curl_multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http));
    insist(curl_multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, on_timer_change));
    insist(curl_multi_setopt(http->multi, CURLMOPT_TIMERDATA, http));
    return arena_keep(arena, http, release);
}

bool http_start(struct http *http, CURL *curl, void *context, struct error *error)
{
    if (curl_easy_setopt(curl, CURLOPT_PRIVATE, context) != CURLE_OK)
        return fail(error, "libcurl refuses a transfer");
    CURLMcode code = curl_multi_add_handle(http->multi, curl);
    return code == CURLM_OK || fail(error, "libcurl: %s", curl_multi_strerror(code));
}

void http_cancel(struct http *http, CURL *curl)
{
    insist(curl_multi_remove_handle(http->multi, curl));
}
