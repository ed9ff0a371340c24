/*
 * The operator does most of the work, so that it goes on after Ctrl-C. What it does not know of or
 * cannot reach is swept up afterwards. Every write names the UID that was shown to the user.
 */
#include "contrib/kubectl-nextcloud/erase/removal.h"

#include <poll.h>

#include "contrib/kubectl-nextcloud/erase/buckets.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/clock.h"
#include "lib/model/api/names.h"

enum { DEFAULT_TIMEOUT = 3600, PAUSE_MILLISECONDS = 500 };

struct removal {
    struct erasure *erasure;
    struct session *session;
    struct follower steps; /* for its clock and its lines */
    const char *query;     /* of each write */
};

static bool is_due(json_object *place, const char *kind)
{
    return place_is(place, STATE_PENDING) && json_at(place, "path") &&
           (!kind || place_has_kind(place, kind));
}

/* `object_r` is NULL once it is gone, even if another has taken its name. */
static bool look(struct arena *arena, struct session *session, json_object *place,
                 json_object **object_r)
{
    json_object *object = session_poll(arena, session, json_text(place, "path"));

    *object_r = text_equal(object_uid(object), json_text(place, "uid")) ? object : NULL;
    return object || session_found_nothing(session);
}

/* A NULL `patch` deletes. */
static bool write_to(struct removal *removal, json_object *place, json_object *patch)
{
    struct session *session = removal->session;
    struct arena *arena = session->arena;
    const char *uid = json_text(place, "uid");
    json_object *body =
        patch ? json_merge(arena, patch, json_build(arena, "{metadata: {uid: %s}}", uid))
              : json_build(arena, "{preconditions: {uid: %s}}", uid);
    const char *path = text_format(arena, "%s%s", json_text(place, "path"), removal->query);
    json_object *object;

    if (!patch && *removal->query)
        json_put(body, "dryRun", json_build(arena, "['All']")); /* its query would be ignored */
    if (!look(arena, session, place, &object))
        return false;
    return !object || (!patch && object_is_terminating(object)) ||
           session_request(session, patch ? KUBE_MERGE : KUBE_DELETE, path, body) ||
           session_found_nothing(session);
}

static bool write_to_all(struct removal *removal, enum kind kind, json_object *patch)
{
    json_each (place, removal->erasure->places)
        if (is_due(place, kinds[kind].kind) && !write_to(removal, place, patch))
            return fail_within(&removal->session->error, "cannot erase the %s %s", kinds[kind].kind,
                               json_text(place, "name"));
    return true;
}

static bool annotate_instances(struct removal *removal, const char *annotation)
{
    return write_to_all(
        removal, KIND_INSTANCE,
        json_build(removal->session->arena, "{metadata: {annotations: {%s: 'true'}}}", annotation));
}

static bool delete_claim(struct removal *removal)
{
    return annotate_instances(removal, ANNOTATION_ERASE_EVERYTHING) &&
           write_to_all(removal, KIND_CLAIM,
                        json_build(removal->session->arena, "{spec: {reclaimPolicy: 'Delete'}}")) &&
           write_to_all(removal, KIND_CLAIM, NULL);
}

/* Only once the claim is gone: if its instance was retained, that took the annotation away. */
static bool delete_instances(struct removal *removal)
{
    return annotate_instances(removal, ANNOTATION_ERASE) &&
           write_to_all(removal, KIND_INSTANCE, NULL);
}

bool removal_rehearse(struct erasure *erasure)
{
    struct removal removal = {erasure, erasure->session, .query = "?dryRun=All"};

    return delete_claim(&removal) && delete_instances(&removal);
}

/* A place that cannot be written gets a `why`, and is not waited for. */
static void try_to_write(struct removal *removal, json_object *place, json_object *patch)
{
    if (!write_to(removal, place, patch))
        place_mark(place, STATE_PENDING, removal->session->error.text);
}

/* Deleting a PersistentVolume would leave its storage. The policy has its provisioner erase that.
 */
static void release_volumes(struct removal *removal)
{
    struct session *session = removal->session;
    json_object *patch =
        json_build(session->arena, "{spec: {persistentVolumeReclaimPolicy: 'Delete'}}");
    json_object *volume;

    json_each (place, removal->erasure->places)
        if (is_due(place, PLACE_VOLUME) &&
            !(look(session->arena, session, place, &volume) && json_contains(volume, patch)))
            try_to_write(removal, place, patch);
}

static void sweep(struct removal *removal)
{
    json_each (place, removal->erasure->places)
        if (is_due(place, NULL) && !place_has_kind(place, PLACE_VOLUME))
            try_to_write(removal, place, NULL);
}

/* Why an object will not go by itself, or NULL. */
static const char *find_failure(json_object *object)
{
    json_object *ready = object_condition(object, "Ready");

    if (condition_has_reason(ready, REASON_ERASE_FAILED))
        return json_text(ready, "message");
    if (json_at(object, "spec.claimRef") && text_equal(json_text(object, "status.phase"), "Failed"))
        return text_or(json_text(object, "status.message"), "its provisioner has failed");
    return NULL;
}

/* Gives what there is to wait for, or NULL. `failed_before` has the UIDs of those that get another
 * try. */
static const char *check(struct arena *arena, struct removal *removal, json_object *place,
                         json_object *failed_before)
{
    struct session *session = removal->session;
    json_object *object;

    if (!look(arena, session, place, &object)) {
        if (!session_was_refused(session))
            return session->error.text;
        place_mark(place, STATE_PENDING, session->error.text);
        return NULL;
    }
    const char *failure = find_failure(object);
    if (!object)
        place_mark(place, STATE_ERASED, NULL);
    else if (failure && !json_find(failed_before, "", object_uid(object)))
        place_mark(place, STATE_PENDING, failure);
    if (!is_due(place, NULL) || json_at(place, "why"))
        return NULL;
    return text_or(json_text(object_condition(object, "Ready"), "message"), "it is being deleted");
}

/* Waits for the places of one kind, or of all if that is NULL. */
static int await(struct removal *removal, const char *kind, json_object *failed_before)
{
    struct session *session = removal->session;
    struct follower *steps = &removal->steps;

    for (;;) {
        SCOPED_ARENA(arena);
        const char *step = NULL;
        bool is_late = clock_steady() >= steps->deadline;
        json_each (place, removal->erasure->places) {
            const char *wait =
                is_due(place, kind) ? check(arena, removal, place, failed_before) : NULL;
            if (wait && !step)
                step = text_format(arena, "%s %s: %s", json_text(place, "kind"),
                                   json_text(place, "name"), wait);
            if (wait && is_late)
                place_mark(place, STATE_PENDING, wait);
        }
        if (follow_is_stopped())
            return EXIT_INTERRUPTED;
        if (!step || is_late)
            return step ? EXIT_TIMED_OUT : EXIT_DONE;
        if (!text_equal(step, steps->last_step))
            follow_show_step(steps, TONE_PLAIN, text_format(session->arena, "%s", step));
        screen_tick(&session->err, clock_steady() - steps->began, -1);
        (void)poll(NULL, 0, PAUSE_MILLISECONDS);
    }
}

static bool has_pending(struct removal *removal, enum kind kind)
{
    json_each (place, removal->erasure->places)
        if (is_due(place, kinds[kind].kind))
            return true;
    return false;
}

/* A failure that an earlier run has reported may be mended by now, and the operator tries again. */
static json_object *list_earlier_failures(struct removal *removal)
{
    json_object *uids = json_build(removal->session->arena, "[]"), *object;

    json_each (place, removal->erasure->places)
        if (is_due(place, kinds[KIND_INSTANCE].kind) &&
            look(removal->session->arena, removal->session, place, &object) && find_failure(object))
            json_append(uids, json_at(place, "uid"));
    return uids;
}

static int remove_owners(struct removal *removal)
{
    json_object *failed_before = list_earlier_failures(removal);

    if (!delete_claim(removal))
        return EXIT_ERROR;
    int exit_code = await(removal, kinds[KIND_CLAIM].kind, NULL);
    if (exit_code != EXIT_DONE)
        return exit_code;
    if (!delete_instances(removal))
        return EXIT_ERROR;
    return await(removal, kinds[KIND_INSTANCE].kind, failed_before);
}

int removal_run(struct erasure *erasure)
{
    struct session *session = erasure->session;
    double now = clock_steady();
    struct removal removal = {
        erasure,
        session,
        {session, .began = now,
         .deadline = now + session_timeout(session, "timeout", DEFAULT_TIMEOUT)},
        ""};

    json_each (place, erasure->places)
        if (place_is(place, STATE_PENDING))
            place_mark(place, STATE_PENDING, NULL);
    follow_catch_signals();
    release_volumes(&removal);
    int exit_code = remove_owners(&removal);
    /* An instance that is still there needs its Secrets to finish with. */
    if (exit_code != EXIT_DONE || has_pending(&removal, KIND_CLAIM) ||
        has_pending(&removal, KIND_INSTANCE))
        return exit_code;
    sweep(&removal);
    return buckets_erase(erasure) ? await(&removal, NULL, NULL) : EXIT_INTERRUPTED;
}
