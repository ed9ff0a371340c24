/* status: all that bears on one Nextcloud. A part that cannot be read is named, and is no error. */
#include "contrib/kubectl-nextcloud/status.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/status_show.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/summary.h"
#include "lib/model/api/names.h"

enum { MOST_EVENTS = 10 };

/* Passes on what was read for a part of the report, and notes there if that is nothing. */
static json_object *noted(struct session *session, json_object *report, const char *part,
                          json_object *answer)
{
    struct arena *arena = session->arena;
    const char *why = session_was_refused(session) ? "you lack the right" : session->error.text;

    if (!answer)
        json_set(report, text_format(arena, "unreadable.%s", part), json_string(arena, why));
    return answer;
}

static void add_parts(struct session *session, json_object *report, struct address instance)
{
    struct arena *arena = session->arena;
    const char *labels = text_format(arena, LABEL_INSTANCE "=%s", instance.name);
    json_object *pods =
        noted(session, report, "pods", session_list(session, KIND_POD, instance.namespace, labels));
    json_object *volumes =
        noted(session, report, "volumes",
              session_list(session, KIND_VOLUME_CLAIM, instance.namespace, labels));

    json_put(report, "pods", pods ? json_build(arena, "[]") : NULL);
    json_each (pod, pods)
        if (!text_equal(json_text(pod, "status.phase"), "Succeeded"))
            json_append(json_at(report, "pods"), summary_of_pod(arena, pod));
    json_put(report, "volumes", volumes ? json_build(arena, "[]") : NULL);
    json_each (volume, volumes)
        json_append(json_at(report, "volumes"),
                    json_build(arena, "{name: %s, state: %s, size: %s, storageClass: %s}",
                               object_name(volume), json_text(volume, "status.phase"),
                               json_text(volume, "spec.resources.requests.storage"),
                               json_text(volume, "spec.storageClassName")));
}

static void add_events(struct arena *arena, json_object *told, json_object *events)
{
    json_each (event, events) {
        const char *time = text_or(json_text(event, "lastTimestamp"),
                                   json_text(event, "metadata.creationTimestamp"));
        json_append(
            told,
            json_build(arena,
                       "{time: %s, type: %s, reason: %s, kind: %s, name: %s, message: %s,"
                       " order: %s}",
                       time, json_text(event, "type"), json_text(event, "reason"),
                       json_text(event, "involvedObject.kind"),
                       json_text(event, "involvedObject.name"), json_text(event, "message"),
                       text_format(arena, "%s %20s", text_or(time, ""),
                                   text_or(json_text(event, "metadata.resourceVersion"), ""))));
    }
}

static int by_order(const void *one, const void *other)
{
    return strcmp(json_text(*(json_object *const *)one, "order"),
                  json_text(*(json_object *const *)other, "order"));
}

static json_object *find_events(struct session *session, const char *namespace, const char *fields)
{
    return session_list_at(
        session, kind_path(session->arena, KIND_EVENT, (struct address){namespace}), NULL, fields);
}

static json_object *events_of(struct session *session, json_object *object)
{
    return find_events(session, object_namespace(object),
                       text_format(session->arena, "involvedObject.uid=%s", object_uid(object)));
}

/* The kubelet's and the provisioner's warnings often hold the cause of a wait. */
static json_object *warnings_of_parts(struct session *session, json_object *report,
                                      const char *namespace)
{
    json_object *warnings = json_build(session->arena, "[]");

    json_each (event, find_events(session, namespace, "type=Warning")) {
        const char *name = json_text(event, "involvedObject.name");
        if (json_find(json_at(report, "pods"), "name", name) ||
            json_find(json_at(report, "volumes"), "name", name))
            json_append(warnings, event);
    }
    return warnings;
}

static void add_latest_events(struct session *session, json_object *report, json_object *subject,
                              json_object *instance)
{
    struct arena *arena = session->arena;
    json_object *told = json_build(arena, "[]");
    json_object *own = noted(session, report, "events", events_of(session, subject));

    if (!own)
        return;
    add_events(arena, told, own);
    if (instance && instance != subject)
        add_events(arena, told, events_of(session, instance));
    if (instance && !json_flag(report, "ready", false))
        add_events(arena, told, warnings_of_parts(session, report, object_namespace(instance)));
    json_object_array_sort(told, by_order);
    json_put(report, "events", json_build(arena, "[]"));
    for (size_t count = json_count(told), i = count > MOST_EVENTS ? count - MOST_EVENTS : 0;
         i < count; i++) {
        json_put(json_element(told, i), "order", NULL);
        json_append(json_at(report, "events"), json_element(told, i));
    }
}

static const char *next_command(struct arena *arena, json_object *report, const char *namespace)
{
    if (json_flag(report, "ready", false))
        return NULL;
    if (text_is_among(json_text(report, "reason"), TEXTS("WaitingForOperator", "HelmFailed")))
        return "kubectl nextcloud doctor";
    json_each (volume, json_at(report, "volumes"))
        if (!text_equal(json_text(volume, "state"), "Bound"))
            return text_format(arena, "kubectl -n %s describe pvc %s", namespace,
                               json_text(volume, "name"));
    json_each (pod, json_at(report, "pods")) {
        const char *state = json_text(pod, "state");
        bool has_log = json_integer(pod, "restarts", 0) > 0 || text_equal(state, "Running");
        if (!json_flag(pod, "ready", false))
            return text_format(arena, "kubectl -n %s %s %s", namespace,
                               has_log ? "logs" : "describe pod", json_text(pod, "name"));
    }
    return NULL;
}

int status_run(struct session *session)
{
    struct arena *arena = session->arena;
    json_object *subject = subject_find(session);

    if (!subject)
        return EXIT_ERROR;
    struct address address = subject_instance_address(subject);
    json_object *instance = subject_instance(session, subject);
    json_object *report = summary_of(arena, subject, instance);

    if (address.name && noted(session, report, "instance", instance) && instance != subject)
        json_set(report, "instance.phase", json_at(instance, "status.phase"));
    json_put(report, "release", json_at(subject, "status.helmRelease"));
    json_put(report, "conditions", json_at(subject, "status.conditions"));
    if (address.name)
        add_parts(session, report, address);
    add_latest_events(session, report, subject, instance);
    json_put(report, "next", json_string(arena, next_command(arena, report, address.namespace)));
    if (!session_print_document(session, report))
        status_show(&session->out, report, time(NULL));
    return EXIT_DONE;
}
