/* Writing the admin's Secret, and waiting for the operator to apply it. */
#include "contrib/kubectl-nextcloud/admin_password.h"

#include <poll.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/credentials.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/summary.h"
#include "lib/base/base64.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"
#include "lib/model/api/names.h"

enum { DEFAULT_TIMEOUT = 600, POLL_MILLISECONDS = 250 };

#define OWN_SECRET "spec.admin.credentialsSecret"

static bool check_ready(struct session *session, json_object *subject)
{
    json_object *summary = summary_of(session->arena, subject, NULL);

    return json_flag(summary, "ready", false) ||
           fail(&session->error, "%s is %s, and takes no new password now; see %s",
                object_key(session->arena, subject), json_text(summary, "phase"),
                subject_command(session, "status", subject));
}

static bool check_unshared(struct session *session, json_object *subject)
{
    const char *name = json_text(subject, OWN_SECRET);
    const char *claim = object_annotation(subject, ANNOTATION_CLAIM);

    if (!name)
        return true;
    if (claim)
        return fail(&session->error, "its admin's login is that of the Nextcloud %s; name that",
                    claim);
    json_object *all =
        session_list(session, subject_kind(subject), object_namespace(subject), NULL);
    json_each (other, all)
        if (text_equal(json_text(other, OWN_SECRET), name) &&
            !text_equal(object_name(other), object_name(subject)))
            return fail(&session->error,
                        "the Secret %s also holds the admin's login of %s; give each a Secret of "
                        "its own, or edit it to change both",
                        name, object_name(other));
    return all;
}

static struct address source_of(struct arena *arena, json_object *subject)
{
    struct address instance = subject_instance_address(subject);

    if (json_at(subject, OWN_SECRET))
        return (struct address){object_namespace(subject), json_text(subject, OWN_SECRET)};
    return (struct address){instance.namespace,
                            part_name(arena, instance.name, PART_INITIAL_ADMIN)};
}

/* Only if the Secret is still as it was read. */
static json_object *store(struct session *session, json_object *secret, const char *encoded)
{
    struct arena *arena = session->arena;

    return session_request(session, KUBE_MERGE,
                           text_format(arena, "%s?fieldManager=kubectl-nextcloud",
                                       kind_path(arena, KIND_SECRET, object_address(secret))),
                           json_build(arena,
                                      "{metadata: {resourceVersion: %s}, data: {password: %s}}",
                                      json_text(secret, "metadata.resourceVersion"), encoded));
}

/* A Nextcloud is given the login once it works. An instance has its copy sooner. */
static bool is_applied(struct session *session, json_object *before, json_object *subject,
                       const char *password)
{
    const char *digest = "status.achieved.configuration";

    return json_flag(summary_of(session->arena, subject, NULL), "ready", false) &&
           !text_equal(json_text(subject, digest), json_text(before, digest)) &&
           text_equal(json_text(credentials_read(session, subject), "password"), password);
}

/* `summary_r` is how it was last seen. A request that fails is only tried again. */
static int await(struct session *session, json_object *before, const char *password,
                 json_object **summary_r)
{
    double deadline = clock_steady() + session_timeout(session, "timeout", DEFAULT_TIMEOUT);

    while (!follow_is_stopped() && clock_steady() < deadline) {
        (void)poll(NULL, 0, POLL_MILLISECONDS); /* a signal only shortens it */
        json_object *subject = session_get(session, subject_kind(before), object_address(before));
        if (!subject && session_found_nothing(session))
            return EXIT_ERROR;
        if (!subject)
            continue;
        *summary_r = summary_of(session->arena, subject, NULL);
        if (is_applied(session, before, subject, password))
            return EXIT_DONE;
        if (text_is_among(json_text(*summary_r, "phase"), TEXTS("Failed", "Suspended")))
            return EXIT_UNHEALTHY;
    }
    return follow_is_stopped() ? EXIT_INTERRUPTED : EXIT_TIMED_OUT;
}

static int explain_lack_of_rights(struct session *session, struct address source)
{
    if (session_was_refused(session))
        error_set(&session->error, NO_REASON,
                  "you may not change the Secret %s/%s, which holds the admin's login; ask an "
                  "administrator, or name a Secret of your own in " OWN_SECRET,
                  source.namespace, source.name);
    return EXIT_ERROR;
}

int admin_password_change(struct session *session, json_object *subject, const char *password)
{
    struct arena *arena = session->arena;
    json_object *summary = NULL;

    if (!check_ready(session, subject))
        return EXIT_UNHEALTHY;
    if (!check_unshared(session, subject))
        return EXIT_ERROR;
    struct address source = source_of(arena, subject);
    json_object *old = session_get(session, KIND_SECRET, source);
    follow_catch_signals();
    json_object *new =
        old ? store(session, old, base64_encode(arena, password, strlen(password))) : NULL;
    if (!new)
        return explain_lack_of_rights(session, source);

    int exit_code = await(session, subject, password, &summary);
    const char *cause = text_or(json_text(summary, "waitingFor"), "the operator has yet to see it");
    if (exit_code == EXIT_DONE && json_at(subject, OWN_SECRET))
        session_note(session, text_format(arena,
                                          "The Secret %s has the new password. If you keep that "
                                          "Secret elsewhere too, change it there.",
                                          object_key(arena, new)));
    if (exit_code == EXIT_DONE || exit_code == EXIT_ERROR)
        return exit_code;
    if (text_equal(json_text(summary, "reason"), reason_name(REASON_ADMIN_REJECTED)) &&
        store(session, new, json_text(old, "data.password"))) {
        error_set(&session->error, NO_REASON, "the password stays as it was: %s", cause);
        return EXIT_ERROR;
    }
    error_set(
        &session->error, NO_REASON,
        "the new password is in the Secret %s, but not yet in Nextcloud (%.600s); once it is, "
        "see %s",
        object_key(arena, new), cause, subject_command(session, "credentials", subject));
    return exit_code;
}
