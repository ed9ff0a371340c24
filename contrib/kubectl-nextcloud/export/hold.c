/* Taking, renewing and ending the operation, each by compare-and-swap. */
#include "contrib/kubectl-nextcloud/export/hold.h"

#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/clock.h"
#include "lib/base/random.h"
#include "lib/model/api/names.h"

enum { HOLD_SECONDS = 120, RENEW_SECONDS = 20, RETRY_SECONDS = 2, TRIES = 5, A_DAY = 86400 };

struct hold {
    struct session *session;
    struct address address;
    struct record record;
    const char *name; /* which tells this export from another */
    time_t deadline, next_renewal;
};

static json_object *patch_for(struct arena *arena, struct record record, struct operation operation)
{
    record.operation = operation;
    json_object *patch = json_diff(arena, record.object, record_print(arena, &record));

    json_set(patch, "metadata.resourceVersion", json_at(record.object, "metadata.resourceVersion"));
    return patch;
}

/* Not through the session, whose arena would keep every answer of an export that takes hours. */
static bool replace_own(struct hold *hold, struct operation operation, struct error *error)
{
    SCOPED_ARENA(arena);
    struct kube *kube = &hold->session->kube;
    const char *path = kind_path(arena, KIND_CONFIG_MAP, hold->address);
    json_object *object = kube_request(arena, kube, KUBE_GET, path, NULL, error);
    struct record record;

    if (!object && error->http_status == HTTP_UNAUTHORIZED)
        object = session_get(hold->session, KIND_CONFIG_MAP, hold->address);
    if (!object || !record_parse(arena, object, &record, error))
        return false;
    if (!text_equal(record.operation.name, hold->name)) {
        hold->deadline = 0;
        return fail(error, "another operation has taken its place");
    }
    return kube_request(arena, kube, KUBE_MERGE, path, patch_for(arena, record, operation), error);
}

bool hold_keep(struct hold *hold, struct error *error)
{
    time_t now = time(NULL);
    struct error trouble = {.text = "the plugin was stopped for too long"};

    if (now < hold->next_renewal)
        return true;
    if (now < hold->deadline &&
        replace_own(hold, (struct operation){hold->name, HOLDER_EXPORT, now + HOLD_SECONDS},
                    &trouble)) {
        hold->deadline = now + HOLD_SECONDS;
        hold->next_renewal = now + RENEW_SECONDS;
        return true;
    }
    if (time(NULL) + RETRY_SECONDS >= hold->deadline)
        return fail(error, "the operator is no longer kept from changing it: %s", trouble.text);
    hold->next_renewal = time(NULL) + RETRY_SECONDS;
    return true;
}

static void release(void *resource)
{
    struct hold *hold = resource;
    struct error outcome = hold->session->error, trouble = {0};

    for (int tries = 1; !replace_own(hold, (struct operation){0}, &trouble); tries++)
        if (trouble.http_status != HTTP_CONFLICT || tries == TRIES)
            break; /* the deadline ends it */
    hold->session->error = outcome;
}

static bool sees_no_operation(struct follower *follower)
{
    struct arena *arena = follower->session->arena;
    struct operation operation = record_parse_operation(arena, follower->object);
    bool blocks = operation_blocks(&operation, NULL, time(NULL));

    if (blocks)
        follow_show_step(follower, TONE_BUSY,
                         text_format(arena, "waiting for %s to end", operation.name));
    return !blocks;
}

static bool await_turn(struct arena *arena, struct hold *hold, double deadline)
{
    struct session *session = hold->session;
    struct follower follower = {.session = session,
                                .kind = KIND_CONFIG_MAP,
                                .object = session_get(session, KIND_CONFIG_MAP, hold->address),
                                .began = clock_steady(),
                                .deadline = deadline,
                                .look = sees_no_operation};
    enum ending ending = follower.object                  ? follow(&follower)
                         : session_found_nothing(session) ? FOLLOW_GONE
                                                          : FOLLOW_BROKEN;

    if (ending == FOLLOW_GONE)
        return fail(&session->error, "it has no data yet, or no longer");
    if (ending == FOLLOW_STOPPED || ending == FOLLOW_LATE)
        return fail(&session->error, "%s while %s",
                    ending == FOLLOW_LATE ? "timed out" : "interrupted", follower.last_step);
    return ending == FOLLOW_DONE &&
           record_parse(arena, follower.object, &hold->record, &session->error);
}

static bool is_whole(const struct record *record, struct error *error)
{
    if (record->done.pause.is_on || record->pin.under_way)
        return fail(error, "an upgrade or a restore is under way; try again when it is Ready");
    return record->done.installed || fail(error, "Nextcloud is not installed there yet");
}

struct hold *hold_take(struct arena *arena, struct session *session, struct address instance)
{
    struct hold *hold = arena_alloc(arena, sizeof *hold);
    double deadline = clock_steady() + session_timeout(session, "timeout", A_DAY);

    hold->session = session;
    hold->address =
        (struct address){instance.namespace, part_name(arena, instance.name, PART_RECORD)};
    hold->name = text_format(arena, "the export %s", random_text(arena, 5));
    do {
        if (!await_turn(arena, hold, deadline) || !is_whole(&hold->record, &session->error))
            return NULL;
        hold->deadline = time(NULL) + HOLD_SECONDS;
        hold->next_renewal = time(NULL) + RENEW_SECONDS;
        struct operation operation = {hold->name, HOLDER_EXPORT, hold->deadline};
        if (session_request(session, KUBE_MERGE, kind_path(arena, KIND_CONFIG_MAP, hold->address),
                            patch_for(arena, hold->record, operation)))
            return arena_keep(arena, hold, release);
    } while (session->error.http_status == HTTP_CONFLICT);
    return NULL;
}

const struct record *hold_record(const struct hold *hold)
{
    return &hold->record;
}
