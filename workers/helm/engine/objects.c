/* Comparing, mending and deleting objects of any kind. The API server does the comparing. */
#include "workers/helm/engine/objects.h"

#include <string.h>

#include "lib/base/json_tree.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/model/application/manifest.h"
#include "workers/status.h"

#define AS_OURS "?fieldManager=" PACKAGE_NAME "-application"
#define FORCE "&force=true&fieldValidation=Ignore"
#define BY_FORCE AS_OURS FORCE
#define HEIR PACKAGE_NAME "-heir" /* of the fields that helm has written */
#define OWNER_NAME "meta.helm.sh/release-name"
#define OWNER_NAMESPACE "meta.helm.sh/release-namespace"

enum { TRIES_TO_TRIM = 3 };

struct visit {
    struct job *job;
    const struct release *release;
    struct kube kube;
    json_object *resources; /* of each apiVersion that has been asked for */
    const char *unknown_fields;
};

struct found {
    const char *title;
    const char *path;  /* NULL if the cluster has no such kind */
    json_object *live; /* NULL if there is no such object */
};

static struct visit visit_of(struct job *job, const struct release *release)
{
    struct arena *arena = job->arena;
    json_object *access =
        json_merge(arena, job->kube->access, json_build(arena, "{actAs: %s}", release->acting_as));

    return (struct visit){job, release, {job->kube->curl, access}, json_build(arena, "{}")};
}

static json_object *request(struct visit *visit, enum kube_verb verb, const char *path,
                            const char *query, json_object *body)
{
    struct job *job = visit->job;
    json_object *answer =
        kube_request(job->arena, &visit->kube, verb, text_format(job->arena, "%s%s", path, query),
                     body, &job->error);

    job->kube->unauthorized |= visit->kube.unauthorized;
    return answer;
}

static bool was_absent(const struct visit *visit)
{
    return visit->job->error.http_status == HTTP_NOT_FOUND;
}

static bool find_path(struct visit *visit, json_object *object, const char **path_r)
{
    struct arena *arena = visit->job->arena;
    const char *version = json_text(object, "apiVersion");
    const char *root = text_format(arena, strchr(version, '/') ? "/apis/%s" : "/api/%s", version);
    const char *namespace =
        text_or(json_text(object, "namespace"), visit->release->address.namespace);

    if (!json_member(visit->resources, version)) {
        json_object *answer = request(visit, KUBE_GET, root, "", NULL);
        if (!answer)
            return was_absent(visit);
        json_put(visit->resources, version, json_at(answer, "resources"));
    }
    json_each (resource, json_member(visit->resources, version)) {
        const char *plural = json_text(resource, "name");
        if (!text_equal(json_text(resource, "kind"), json_text(object, "kind")) ||
            !text_matches(plural, "^[^/]+$"))
            continue;
        if (json_flag(resource, "namespaced", false))
            root = text_format(arena, "%s/namespaces/%s", root, text_for_url(arena, namespace));
        *path_r = text_format(arena, "%s/%s/%s", root, plural,
                              text_for_url(arena, json_text(object, "name")));
        break;
    }
    return true;
}

static bool find(struct visit *visit, json_object *object, struct found *found_r)
{
    *found_r = (struct found){text_format(visit->job->arena, "%s %s", json_text(object, "kind"),
                                          json_text(object, "name"))};
    bool asked =
        find_path(visit, object, &found_r->path) &&
        (!found_r->path || (found_r->live = request(visit, KUBE_GET, found_r->path, "", NULL)) ||
         was_absent(visit));
    return asked || fail_within(&visit->job->error, "cannot read the %s", found_r->title);
}

/* What a manifest decides, without what moves by itself. */
static json_object *substance(struct arena *arena, json_object *object)
{
    json_object *copy = json_copy(arena, object);

    json_put(copy, "status", NULL);
    json_put(copy, "metadata",
             json_pick(arena, json_at(object, "metadata"), TEXTS("labels", "annotations")));
    return copy;
}

/* Helm takes some objects that a server-side apply does not. Those only have to exist. */
static bool has_drifted(struct visit *visit, const struct found *found, json_object *text)
{
    struct arena *arena = visit->job->arena;

    if (!found->live)
        return true;
    json_object *wanted = request(visit, KUBE_APPLY, found->path, BY_FORCE "&dryRun=All", text);
    if (wanted)
        return !json_equal(substance(arena, wanted), substance(arena, found->live));
    log_debug("cannot compare the %s: %s", found->title, visit->job->error.text);
    if (!visit->unknown_fields)
        visit->unknown_fields = manifest_unknown_fields(arena, visit->job->error.text);
    return false;
}

/* Helm adds its marks of ownership on the way, so the manifest lacks them. */
static json_object *marks_of(const struct visit *visit)
{
    const struct address *release = &visit->release->address;

    return json_build(visit->job->arena,
                      "{metadata: {labels: {%s: 'Helm'}, annotations: {%s: %s, %s: %s}}}",
                      "app.kubernetes.io/managed-by", OWNER_NAME, release->name, OWNER_NAMESPACE,
                      release->namespace);
}

static bool restore(struct visit *visit, const struct found *found, json_object *text)
{
    return found->path && request(visit, KUBE_APPLY, found->path, BY_FORCE, text) &&
           request(visit, KUBE_MERGE, found->path, AS_OURS, marks_of(visit));
}

bool objects_repair(struct job *job, const struct release *release, json_object *described,
                    struct repair *repair_r)
{
    struct visit visit = visit_of(job, release);
    struct found found;

    *repair_r = (struct repair){.whole = true};
    json_each (object, manifest_split(job->arena, json_text(described, "manifest"))) {
        if (!find(&visit, object, &found))
            return false;
        if (!has_drifted(&visit, &found, json_at(object, "text")))
            continue;
        if (restore(&visit, &found, json_at(object, "text")))
            status_announce(job, "Normal", REASON_DRIFT_REPAIRED,
                            text_format(job->arena, "brought back the %s, which had been %s",
                                        found.title, found.live ? "changed" : "deleted"));
        else
            repair_r->whole = false;
    }
    repair_r->unknown_fields = visit.unknown_fields;
    return true;
}

/* What helm may not even read, it has not made. */
static bool find_if_made(struct visit *visit, json_object *object, struct found *found_r)
{
    return find(visit, object, found_r) || visit->job->error.http_status == HTTP_FORBIDDEN;
}

/* Helm itself never deletes a CRD or what is marked to be kept. */
static bool remove_found(struct visit *visit, const struct found *found)
{
    if (!found->live || text_equal(json_text(found->live, "kind"), "CustomResourceDefinition") ||
        text_equal(object_annotation(found->live, "helm.sh/resource-policy"), "keep"))
        return true;
    json_object *options =
        json_build(visit->job->arena, "{propagationPolicy: 'Background', preconditions: {uid: %s}}",
                   object_uid(found->live));
    log_info("deleting the %s, which an unfinished revision has left", found->title);
    return request(visit, KUBE_DELETE, found->path, "", options) || was_absent(visit) ||
           fail_within(&visit->job->error, "cannot delete the %s", found->title);
}

static bool helm_replaces(json_object *hook)
{
    json_object *policies = json_at(hook, "delete_policies");
    return json_count(policies) == 0 || json_find(policies, "", "before-hook-creation");
}

/* The events of the helm that follows a revision in this state, once that has been cleared. */
static const char *coming_events(const char *state)
{
    if (text_equal(state, "pending-install"))
        return "-install$";
    return text_equal(state, "uninstalling") ? "-delete$" : "-(upgrade|rollback)$";
}

/* What a hook has made for good, such as a password at install, nothing would make again. */
static bool is_in_the_way(json_object *hook, const char *state)
{
    const char *phase = json_text(hook, "last_run.phase");

    if (helm_replaces(hook) || !text_matches(phase, "."))
        return false;
    json_each (event, json_at(hook, "events"))
        if (text_matches(json_text(event, ""), coming_events(state)))
            return true;
    return !text_equal(phase, "Succeeded") ||
           json_find(json_at(hook, "delete_policies"), "", "hook-succeeded");
}

/* Pods may have written to a volume while helm waited for them. */
static bool is_disposable_hook(json_object *live)
{
    return object_annotation(live, "helm.sh/hook") &&
           !text_equal(json_text(live, "kind"), "PersistentVolumeClaim");
}

bool objects_remove_hooks(struct job *job, const struct release *release, json_object *described)
{
    struct visit visit = visit_of(job, release);
    struct found found;

    json_each (hook, json_at(described, "hooks")) {
        if (!is_in_the_way(hook, json_text(described, "info.status")))
            continue;
        json_each (object, manifest_split(job->arena, json_text(hook, "manifest")))
            if (!find_if_made(&visit, object, &found) ||
                (is_disposable_hook(found.live) && !remove_found(&visit, &found)))
                return false;
    }
    return true;
}

/* Whatever its apiVersion and namespace: in doubt, an object stays. */
static bool is_among(json_object *object, json_object *objects)
{
    json_each (other, objects)
        if (json_equal(json_at(object, "kind"), json_at(other, "kind")) &&
            json_equal(json_at(object, "name"), json_at(other, "name")))
            return true;
    return false;
}

static bool is_marked(const struct visit *visit, json_object *live)
{
    return text_equal(object_annotation(live, OWNER_NAME), visit->release->address.name) &&
           text_equal(object_annotation(live, OWNER_NAMESPACE), visit->release->address.namespace);
}

/* By their paths, since here a namesake in another namespace or group must not pass. */
static bool check_own(struct visit *visit, const struct found *found, const char *rendered,
                      bool *is_own_r)
{
    struct arena *arena = visit->job->arena;

    *is_own_r = is_marked(visit, found->live);
    if (*is_own_r || !found->live)
        return true;
    json_each (named, manifest_split(arena, manifest_outline(arena, rendered, NULL))) {
        const char *path = NULL;
        if (!find_path(visit, named, &path))
            return false;
        *is_own_r |= text_equal(path, found->path);
    }
    return true;
}

bool objects_are_as_written(struct job *job, const struct release *release, json_object *objects,
                            const char *rendered, bool *answer_r)
{
    struct visit visit = visit_of(job, release);
    struct found found;
    bool is_own;

    *answer_r = true;
    json_each (object, objects) {
        if (!find(&visit, object, &found) || !check_own(&visit, &found, rendered, &is_own))
            return false;
        *answer_r &= is_own && !has_drifted(&visit, &found, json_at(object, "text"));
    }
    return true;
}

bool objects_sift(struct job *job, const struct release *release, const char *manifest,
                  const char *rendered, struct sifted *sifted_r)
{
    struct arena *arena = job->arena;
    struct visit visit = visit_of(job, release);
    json_object *objects = manifest_split(arena, manifest), *own = json_build(arena, "[]");
    struct found found;
    bool is_own;

    sifted_r->foreign = NULL;
    json_each (named, manifest_split(arena, manifest_outline(arena, manifest, NULL))) {
        if (!find(&visit, named, &found) || !check_own(&visit, &found, rendered, &is_own))
            return false;
        if (is_own)
            json_append(own, json_string(arena, manifest_restate(arena, named, objects)));
        else if (found.live)
            sifted_r->foreign = found.title;
    }
    sifted_r->own = json_join(arena, own, "");
    return true;
}

bool objects_remove_strays(struct job *job, const struct release *release, const char *manifest,
                           json_object *successor)
{
    struct visit visit = visit_of(job, release);
    json_object *wanted = manifest_split(
        job->arena, manifest_outline(job->arena, json_text(successor, "manifest"), NULL));
    struct found found;

    json_each (object, manifest_split(job->arena, manifest)) {
        if (is_among(object, wanted))
            continue;
        if (!find_if_made(&visit, object, &found) ||
            (is_marked(&visit, found.live) && !remove_found(&visit, &found)))
            return false;
    }
    return true;
}

/* Turns the API server's record of what helm has written into that of an apply of ours. */
static bool inherit_fields(struct visit *visit, const char *path, json_object *live)
{
    struct arena *arena = visit->job->arena;
    json_object *managers = json_build(arena, "[]"), *helms = NULL;

    json_each (entry, json_at(live, "metadata.managedFields"))
        if (!helms && text_equal(json_text(entry, "manager"), "helm") &&
            text_equal(json_text(entry, "operation"), "Update") && !json_at(entry, "subresource"))
            helms = entry;
        else if (!text_equal(json_text(entry, "manager"), HEIR))
            json_append(managers, entry);
    if (!helms)
        return true;
    json_append(managers, json_merge(arena, helms,
                                     json_build(arena, "{manager: %s, operation: 'Apply'}", HEIR)));
    return request(visit, KUBE_MERGE, path, AS_OURS,
                   json_build(arena, "{metadata: {resourceVersion: %p, managedFields: %p}}",
                              json_at(live, "metadata.resourceVersion"), managers));
}

/* An apply removes what its manager had and now leaves out, so the marks get another one first. */
static bool trim(struct visit *visit, const struct found *found, json_object *text)
{
    struct arena *arena = visit->job->arena;
    json_object *identity =
        json_pick(arena, found->live, TEXTS("apiVersion", "kind", "metadata.name", "metadata.uid"));
    json_object *live =
        request(visit, KUBE_APPLY, found->path, "?fieldManager=" PACKAGE_NAME "-marks" FORCE,
                json_merge(arena, identity, marks_of(visit)));

    return live && inherit_fields(visit, found->path, live) &&
           request(visit, KUBE_APPLY, found->path, "?fieldManager=" HEIR FORCE, text);
}

/* Not a 500, which is also how a server-side apply refuses an unknown field. */
static bool may_pass(long http_status)
{
    return http_status == 0 || http_status == HTTP_CONFLICT ||
           http_status == HTTP_TOO_MANY_REQUESTS || http_status > HTTP_SERVER_ERROR;
}

bool objects_trim(struct job *job, const struct release *release, const char *manifest,
                  json_object *successor)
{
    struct visit visit = visit_of(job, release);
    json_object *touched = manifest_split(job->arena, manifest);
    struct found found;

    json_each (object, manifest_split(job->arena, json_text(successor, "manifest"))) {
        if (!is_among(object, touched))
            continue;
        if (!find_if_made(&visit, object, &found))
            return false;
        if (!is_marked(&visit, found.live))
            continue;
        bool trimmed = false;
        /* Its controller is busy with what helm has just done, so a conflict is to be expected. */
        for (int tries = 0; !trimmed && tries < TRIES_TO_TRIM; tries++)
            trimmed = trim(&visit, &found, json_at(object, "text"));
        if (!trimmed && may_pass(job->error.http_status))
            return fail_within(&job->error, "cannot trim the %s", found.title);
        if (!trimmed) /* helm takes some objects that a server-side apply does not */
            log_warning("the %s may keep fields of a revision that did not succeed: %s",
                        found.title, job->error.text);
    }
    return true;
}
