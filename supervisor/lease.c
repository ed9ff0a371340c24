/* Reading, taking, renewing and releasing the lease, one request at a time. */
#include "supervisor/lease.h"

#include <math.h>
#include <string.h>

#include "ipc/fence.h"
#include "lib/base/buffer.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/config/config.h"
#include "lib/config/election.h"
#include "lib/kube/transport.h"
#include "lib/model/api/names.h"
#include "supervisor/credentials.h"
#include "supervisor/http.h"
#include "supervisor/identity.h"
#include "supervisor/routes.h"
#include "supervisor/timer.h"
#include "supervisor/worker_pools.h"

/* Parts of lease.duration. */
#define RENEW_EVERY (2.0 / 15)
#define REQUEST_WITHIN (1.0 / 3)
#define STAND_DOWN_AFTER (2.0 / 3)
#define FENCE_AFTER (4.0 / 5)

#define POLL_SECONDS 0.5
#define RELEASE_SECONDS 2.0

enum { MAX_ANSWER = 2 << 20, QUIET_FAILURES = 3 };

struct lease {
    struct supervisor *supervisor;
    struct http *http;
    CURL *curl;
    const char *me;
    struct address address;
    double duration;
    ev_prepare first_step;
    ev_timer next_step, overdue;
    struct sighting sighting;
    bool releasing, holder_announced, trouble_announced;
    unsigned failures;
    struct error error; /* of the last request that failed */

    /* The last request, and what came back: the lease as we know it, or NULL if we must ask. */
    struct arena *request;
    struct transfer transfer;
    bool is_write;
    double sent_at;
    json_object *known;
};

static void stand_down(struct lease *lease, const char *why)
{
    if (!lease->supervisor->leading)
        return;
    lease->supervisor->leading = false;
    lease->holder_announced = false;
    worker_pools_halt(lease->supervisor->worker_pools);
    log_warning("lost the lease, and stopped all jobs: %s", why);
    if (!fence_move(lease->supervisor->fence, 0, &lease->error))
        supervisor_give_up(lease->supervisor, lease->error.text);
}

static void on_overdue(struct ev_loop *loop, ev_timer *timer, int events)
{
    SCOPED_ARENA(arena);
    struct lease *lease = timer->data;

    if (lease->releasing)
        ev_break(loop, EVBREAK_ALL);
    else
        stand_down(lease, lease->failures > 0 ? text_format(arena, "it was not renewed in time: %s",
                                                            lease->error.text)
                                              : "it was not renewed in time");
}

static void lead(struct lease *lease)
{
    struct supervisor *supervisor = lease->supervisor;
    double left = lease->sent_at + lease->duration * STAND_DOWN_AFTER - fence_now();

    if (left <= 0) /* the answer has lain unread for so long that it proves nothing */
        return;
    if (!fence_move(supervisor->fence, lease->sent_at + lease->duration * FENCE_AFTER,
                    &lease->error)) {
        supervisor_give_up(supervisor, lease->error.text);
        return;
    }
    timer_set(&lease->overdue, left);
    if (supervisor->leading)
        return;
    supervisor->leading = true;
    routes_wake_all(supervisor->cache, supervisor->queue);
    log_info("this operator now leads, as %s", lease->me);
}

static void stand_by(struct lease *lease)
{
    SCOPED_ARENA(arena);
    const char *holder = text_or(election_holder(lease->known), "nobody");

    stand_down(lease, text_format(arena, "%.200s has taken it", holder));
    if (!lease->holder_announced)
        log_info("standing by while %.200s leads", holder);
    lease->holder_announced = true;
    timer_set(&lease->next_step, POLL_SECONDS);
}

/* A busy server has not acted, so what we sent is still a renewal of the lease as it stands. */
static void wait_as_told(struct lease *lease, long seconds)
{
    const char *sent = lease->transfer.body;
    struct error cannot_be;

    if (sent)
        lease->known = json_parse(lease->request, sent, strlen(sent), &cannot_be);
    timer_set(&lease->next_step,
              fmin(fmax((double)seconds, POLL_SECONDS), lease->duration * RENEW_EVERY));
}

static void note_failure(struct lease *lease)
{
    int status = lease->error.http_status;
    bool raced = status == HTTP_CONFLICT || status == HTTP_INVALID;

    lease->known = NULL;
    lease->failures++;
    if (status == HTTP_UNAUTHORIZED)
        credentials_rejected(lease->supervisor->credentials);
    if (lease->releasing && !raced)
        ev_break(EV_DEFAULT, EVBREAK_ALL);
    if (lease->failures >= QUIET_FAILURES) {
        lease->supervisor->lease_out_of_reach = true;
        /* If the watches fail too, they have said why. */
        if (!lease->trouble_announced && !lease->supervisor->failing_watch) {
            lease->trouble_announced = true;
            log_warning("cannot get at the Lease %s/%s, without which no job runs: %s. Retrying",
                        lease->address.namespace, lease->address.name, lease->error.text);
        }
    }
    if (status == HTTP_TOO_MANY_REQUESTS)
        wait_as_told(lease, transport_retry_after(lease->curl, status));
    else
        timer_set(&lease->next_step, lease->failures == 1 ? 0 : POLL_SECONDS);
}

static void note_success(struct lease *lease)
{
    if (lease->trouble_announced)
        log_info("the lease is within reach again");
    lease->failures = 0;
    lease->supervisor->has_role = true;
    lease->trouble_announced = lease->supervisor->lease_out_of_reach = false;
}

/* For kubectl nextcloud, which may be far from the configuration file. */
static void tell_of_config(struct arena *arena, json_object *lease, json_object *config)
{
    json_object *chart = json_at(config, "nextcloud.chart");

    object_set_annotation(lease, ANNOTATION_IMAGES,
                          json_print(arena, json_at(config, "nextcloud.images")));
    object_set_annotation(lease, ANNOTATION_CHART_REPOSITORY, json_text(chart, "repository"));
    object_set_annotation(lease, ANNOTATION_CHART_NAME, json_text(chart, "name"));
}

/*
 * Reads the lease, or writes `spec` over the one that we know. A PUT cannot overwrite what we have
 * not seen, and unlike a POST it can create under a right that is limited to one name.
 */
static void send_request(struct lease *lease, json_object *spec)
{
    struct arena *arena = arena_new();
    json_object *body =
        lease->known ? lease->known : kind_new_object(arena, KIND_LEASE, lease->address);

    json_put(body, "spec", spec);
    tell_of_config(arena, body, lease->supervisor->config);
    const char *text = spec ? json_print(arena, body) : NULL;
    http_cancel(lease->http, lease->curl);
    arena_free(lease->request);
    lease->request = arena;
    lease->known = NULL;
    lease->is_write = text;
    lease->sent_at = fence_now();
    lease->transfer = (struct transfer){.path = kind_path(arena, KIND_LEASE, lease->address),
                                        .method = text ? "PUT" : "GET",
                                        .body = text,
                                        .content_type = text ? "application/json" : NULL,
                                        .timeout = lease->duration * REQUEST_WITHIN,
                                        .fresh_connection = lease->failures > 0,
                                        .receive = transport_receive_into_buffer,
                                        .receiver = buffer_new(arena, MAX_ANSWER)};
    if (!transport_prepare(arena, lease->curl, credentials_access(lease->supervisor->credentials),
                           &lease->transfer, &lease->error) ||
        !http_start(lease->http, lease->curl, lease, &lease->error))
        note_failure(lease);
}

static void hold(struct lease *lease)
{
    SCOPED_ARENA(arena);
    struct timespec now = {0};

    (void)timespec_get(&now, TIME_UTC); /* the times in a lease are only for people to read */
    send_request(lease, election_held(arena, lease->known, lease->me, lease->duration, now));
}

static void on_next_step(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct lease *lease = timer->data;

    if (lease->supervisor->leading && lease->known)
        hold(lease);
    else
        send_request(lease, NULL);
}

static void continue_release(struct lease *lease)
{
    SCOPED_ARENA(arena);

    if (text_equal(election_holder(lease->known), lease->me))
        send_request(lease, election_released(arena, lease->known));
    else
        ev_break(EV_DEFAULT, EVBREAK_ALL);
}

static bool take_answer(struct lease *lease, CURLcode code)
{
    const struct buffer *answer = lease->transfer.receiver;
    long status = 0;

    if (code == CURLE_OK)
        code = curl_easy_getinfo(lease->curl, CURLINFO_RESPONSE_CODE, &status);
    if (code != CURLE_OK)
        return transport_failed(credentials_access(lease->supervisor->credentials),
                                &lease->transfer, code, &lease->error);
    if (status == HTTP_NOT_FOUND && !lease->is_write)
        return true;
    if (status / 100 != 2)
        return transport_rejected(status, buffer_text(answer), &lease->error);
    lease->known = json_parse(lease->request, buffer_text(answer), answer->length, &lease->error);
    return object_uid(lease->known) ||
           fail(&lease->error, "the answer is not a Lease; check any proxy in between");
}

static void on_finished(void *context, CURLcode code)
{
    struct lease *lease = context;
    const struct supervisor *supervisor = lease->supervisor;

    if (!take_answer(lease, code)) {
        note_failure(lease);
        return;
    }
    bool may_take = election_may_take(&lease->sighting, lease->known, lease->me, fence_now());
    if (lease->releasing) {
        continue_release(lease);
    } else if (lease->is_write && may_take) {
        note_success(lease);
        lead(lease);
        timer_set(&lease->next_step, lease->duration * RENEW_EVERY);
    } else if (may_take && (supervisor->leading || !supervisor->draining)) {
        hold(lease);
    } else {
        note_success(lease);
        stand_by(lease);
    }
}

static void before_sleep(struct ev_loop *loop, ev_prepare *watcher, int events)
{
    struct lease *lease = watcher->data;

    if (lease->supervisor->synced) {
        ev_prepare_stop(loop, watcher);
        timer_set(&lease->next_step, 0);
    }
}

void lease_release(struct lease *lease)
{
    /* A write that is under way may have made us the holder. */
    bool may_hold = lease->supervisor->leading || lease->is_write;

    if (!lease->request || !may_hold)
        return;
    lease->releasing = true;
    lease->supervisor->leading = false;
    timer_set(&lease->next_step, 0);
    timer_set(&lease->overdue, RELEASE_SECONDS);
    ev_run(EV_DEFAULT, 0);
}

static void stop(void *resource)
{
    struct lease *lease = resource;

    ev_prepare_stop(EV_DEFAULT, &lease->first_step);
    ev_timer_stop(EV_DEFAULT, &lease->next_step);
    ev_timer_stop(EV_DEFAULT, &lease->overdue);
    http_cancel(lease->http, lease->curl);
    arena_free(lease->request);
}

struct lease *lease_start(struct arena *arena, struct supervisor *supervisor)
{
    struct lease *lease = arena_alloc(arena, sizeof *lease);
    json_object *config = json_copy(arena, supervisor->config);

    lease->supervisor = supervisor;
    supervisor->leading = supervisor->has_role = !json_flag(config, "lease.enabled", true);
    if (supervisor->leading)
        return lease;
    lease->http = http_new(arena, on_finished);
    lease->curl = transport_new(arena);
    lease->me = identity_claim(arena, json_text(config, "cacheDirectory"));
    lease->address = (struct address){json_text(config, "namespace"), LEASE_NAME};
    lease->duration = config_seconds(config, "lease.duration");
    ev_prepare_init(&lease->first_step, before_sleep);
    ev_init(&lease->next_step, on_next_step);
    ev_init(&lease->overdue, on_overdue);
    lease->first_step.data = lease->next_step.data = lease->overdue.data = lease;
    ev_prepare_start(EV_DEFAULT, &lease->first_step);
    return arena_keep(arena, lease, stop);
}
