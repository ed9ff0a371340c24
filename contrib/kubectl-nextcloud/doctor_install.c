/* Whether the CRDs and rights are those of this release, whose own manifests are the measure. */
#include "contrib/kubectl-nextcloud/doctor_install.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/yaml.h"
#include "lib/model/api/names.h"
#include "lib/model/application/manifest.h"

EMBED_FILE(shipped_definitions, "conf/crds.yaml");
EMBED_FILE(shipped_rights, "conf/rbac.yaml");

#define REVIEWS "/apis/authorization.k8s.io/v1/subjectaccessreviews"
#define ROLES "/apis/rbac.authorization.k8s.io/v1/clusterroles/"

enum { MOST_NAMED = 6 };

static json_object *read_shipped(struct visit *visit, const char *text)
{
    struct yaml yaml;
    return yaml_read(visit->arena, "conf", text, &yaml, &visit->session->error) ? yaml.root : NULL;
}

/* The path of a field that `installed` would drop without a word, or NULL. */
static const char *lacking_field(struct arena *arena, json_object *shipped, json_object *installed)
{
    static const char *const inner_schemas[] = {"items", "additionalProperties"};
    const char *below = NULL;

    json_each_member (field, json_at(shipped, "properties")) {
        json_object *theirs = json_member(json_at(installed, "properties"), field.key);
        below = theirs ? lacking_field(arena, field.value, theirs) : "";
        if (below)
            return text_format(arena, ".%s%s", field.key, below);
    }
    array_each (inner, inner_schemas)
        if (!below && json_at(shipped, *inner))
            below = lacking_field(arena, json_at(shipped, *inner), json_at(installed, *inner));
    return below;
}

static json_object *schema_of(json_object *definition)
{
    return json_at(json_find(json_at(definition, "spec.versions"), "name", "v1alpha1"),
                   "schema.openAPIV3Schema");
}

static bool is_optional(json_object *definition)
{
    array_each (kind, kinds)
        if (kind->optional && text_equal(kind->kind, json_text(definition, "spec.names.kind")))
            return true;
    return false;
}

struct finding doctor_install_check_definitions(struct visit *visit)
{
    struct session *session = visit->session;
    json_object *shipped = json_at(read_shipped(visit, shipped_definitions), "items");
    json_object *missing = json_build(visit->arena, "[]"),
                *present = json_build(visit->arena, "[]");

    if (!shipped)
        return finding_from_error(visit, "read the built-in CRDs");
    /* Anybody may ask what is served. */
    json_object *served = session_request(session, KUBE_GET, "/apis/" API_VERSION, NULL);
    if (!served && session->error.http_status != HTTP_NOT_FOUND)
        return finding_from_error(visit, "ask which kinds are served");
    json_each (ours, shipped)
        if (json_find(json_at(served, "resources"), "name", json_text(ours, "spec.names.plural")))
            json_append(present, ours);
        else if (!is_optional(ours))
            json_append(missing, json_at(ours, "spec.names.kind"));
    if (json_count(missing) > 0)
        return finding_of(visit, RESULT_FAILED, "%s missing; apply conf/crds.yaml",
                          json_join(visit->arena, missing, ", "));

    json_each (ours, present) {
        const char *name = object_name(ours);
        json_object *theirs = session_get(session, KIND_CRD, (struct address){.name = name});
        if (session_was_refused(session))
            return finding_of(visit, RESULT_OK, "%zu are served", json_count(present));
        if (!theirs)
            return finding_from_error(visit, "read the CRDs");
        if (object_is_terminating(theirs))
            return finding_of(visit, RESULT_FAILED,
                              "%s is being deleted; apply conf/crds.yaml once it is gone", name);
        const char *field = lacking_field(visit->arena, schema_of(ours), schema_of(theirs));
        if (field)
            return finding_of(visit, RESULT_FAILED,
                              "%s lacks %s, so it is older than this program; apply conf/crds.yaml",
                              name, field + 1);
    }
    return finding_of(visit, RESULT_OK, "%zu are served, with every field", json_count(present));
}

/* It is no fault if one is missing, since the operator does without. One of ours is a warning. */
struct finding doctor_install_check_optional_kinds(struct visit *visit)
{
    struct arena *arena = visit->arena;
    json_object *states = json_build(arena, "[]");
    bool lacks_ours = false;

    array_each (kind, kinds) {
        /* Kubernetes' own kinds are optional only in that the roles may lack them. */
        if (!kind->optional || kind->is_released ||
            text_is_among(kind->api_version, TEXTS("v1", "networking.k8s.io/v1")))
            continue;
        json_object *group = session_request(
            visit->session, KUBE_GET, text_format(arena, "/apis/%s", kind->api_version), NULL);
        if (!group && visit->session->error.http_status != HTTP_NOT_FOUND)
            return finding_from_error(visit, "ask which kinds are served");
        bool served = json_find(json_at(group, "resources"), "name", kind->resource);
        lacks_ours |= !served && text_equal(kind->api_version, API_VERSION);
        json_append(states, json_string(arena, text_format(arena, "%s is %s", kind->kind,
                                                           served ? "served" : "not installed")));
    }
    return finding_of(visit, lacks_ours ? RESULT_WARNING : RESULT_OK, "%s%s",
                      json_join(arena, states, ", "), lacks_ours ? "; apply conf/crds.yaml" : "");
}

static void add_needs(struct arena *arena, json_object *needs, json_object *rule,
                      const char *namespace)
{
    json_object *names = json_at(rule, "resourceNames");

    json_each (resource, json_at(rule, "resources")) {
        const char *whole = json_text(resource, ""), *slash = strchrnul(whole, '/');
        json_each (verb, json_at(rule, "verbs"))
            json_append(needs,
                        json_build(arena,
                                   "{verb: %p, group: %p, resource: %s, subresource: %s, name: %p,"
                                   " namespace: %s}",
                                   verb, json_element(json_at(rule, "apiGroups"), 0),
                                   text_copy(arena, whole, (size_t)(slash - whole)),
                                   *slash ? slash + 1 : NULL, json_element(names, 0), namespace));
    }
}

/* What the manifest grants to its ServiceAccount, as the attributes of access reviews. */
static json_object *find_needs(struct visit *visit)
{
    struct arena *arena = visit->arena;
    json_object *objects = json_build(arena, "[]"), *needs = json_build(arena, "[]");

    json_each (document, manifest_split(arena, shipped_rights))
        json_append(objects, read_shipped(visit, json_text(document, "text")));
    json_each (binding, objects) {
        if (!json_find(json_at(binding, "subjects"), "kind", "ServiceAccount"))
            continue;
        json_each (role, objects)
            if (text_equal(json_text(role, "kind"), json_text(binding, "roleRef.kind")) &&
                text_equal(object_name(role), json_text(binding, "roleRef.name")))
                json_each (rule, json_at(role, "rules"))
                    add_needs(arena, needs, rule,
                              object_namespace(binding) ? visit->namespace : NULL);
    }
    return needs;
}

static json_object *describe_need(struct arena *arena, json_object *need)
{
    const char *part = json_text(need, "subresource");

    return json_string(arena, text_format(arena, "%s %s%s%s", json_text(need, "verb"),
                                          json_text(need, "resource"), part ? "/" : "",
                                          text_or(part, "")));
}

static json_object *review_of(struct visit *visit, const char *account)
{
    struct arena *arena = visit->arena;

    return json_build(
        arena, "{spec: {user: %s, groups: ['system:authenticated', 'system:serviceaccounts', %s]}}",
        text_format(arena, "system:serviceaccount:%s:%s", visit->namespace, account),
        text_format(arena, "system:serviceaccounts:%s", visit->namespace));
}

struct finding doctor_install_check_rights(struct visit *visit)
{
    struct session *session = visit->session;
    struct arena *arena = visit->arena;
    const char *account =
        text_or(session_flag(session, "operator-account"),
                text_or(json_text(visit->pod, "spec.serviceAccountName"), PACKAGE_NAME));
    const char *key = key_join(arena, visit->namespace, account);
    json_object *needs = find_needs(visit), *review = review_of(visit, account);
    json_object *named = json_build(arena, "[]");
    size_t denied = 0;

    json_each (need, needs) {
        json_set(review, "spec.resourceAttributes", need);
        json_object *answer = session_request(session, KUBE_CREATE, REVIEWS, review);
        if (!answer)
            return finding_from_error(visit, "ask what the operator may do");
        if (!json_flag(answer, "status.allowed", false) && denied++ < MOST_NAMED)
            json_append(named, describe_need(arena, need));
    }
    if (denied > 0)
        return finding_of(
            visit, RESULT_FAILED,
            "the ServiceAccount %s lacks %zu of %zu rights (%s%s); apply conf/rbac.yaml", key,
            denied, json_count(needs), json_join(arena, named, ", "),
            denied > MOST_NAMED ? ", ..." : "");
    if (!session_request(session, KUBE_GET, ROLES RELEASE_ACCOUNT, NULL))
        return session_found_nothing(session)
                   ? finding_of(visit, RESULT_FAILED,
                                "Helm's ClusterRole " RELEASE_ACCOUNT
                                " is missing; apply conf/rbac.yaml")
                   : finding_from_error(visit, "read Helm's ClusterRole");
    return finding_of(visit, RESULT_OK, "the ServiceAccount %s has all %zu rights", key,
                      json_count(needs));
}
