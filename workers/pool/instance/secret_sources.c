/* Finding and reading the Secrets that an instance's spec names. */
#include "workers/pool/instance/secret_sources.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/secret_access.h"
#include "lib/model/instance/servers/server_login.h"
#include "workers/pool/instance/secret_values.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/secret_grants.h"

static const char *operator_namespace(struct job *job)
{
    return json_text(job->config, "namespace");
}

static bool decide(struct job *job, struct secret_access_facts *facts, json_object *reference,
                   enum secret_access *access_r)
{
    struct address pool = {.name = text_or(object_label(facts->instance, LABEL_POOL), "")};

    *access_r = secret_access_decide(facts, reference);
    if (*access_r == SECRET_ASK_NAMESPACE) {
        facts->knows_namespace = true;
        return namespaces_read_marks(job, facts->instance, &facts->namespace) &&
               decide(job, facts, reference, access_r);
    }
    if (*access_r == SECRET_ASK_POOL) {
        facts->knows_pool = true;
        return store_read(job, KIND_POOL, pool, LIVE, &facts->pool) &&
               decide(job, facts, reference, access_r);
    }
    return true;
}

static struct address locate(const struct secret_request *request, json_object *reference,
                             enum secret_access access)
{
    struct arena *arena = request->job->arena;
    const char *name =
        text_or(json_text(reference, "name"), json_text(reference, "name.configMap"));

    switch (access) {
    case SECRET_OF_INSTANCE:
        return (struct address){object_namespace(request->instance), name};
    case SECRET_OF_CLAIM:
        return (struct address){object_namespace(request->claim), name};
    case SECRET_OF_OPERATOR:
    case SECRET_GRANTED:
        return (struct address){operator_namespace(request->job), name};
    default:
        return part_address(arena, request->instance, reference_copy_part(arena, reference));
    }
}

static bool read_one(const struct secret_request *request, json_object *reference,
                     struct address source, struct secret_sources *sources)
{
    struct job *job = request->job;
    const char *purpose = json_text(reference, "purpose");
    const char *key = key_join(job->arena, source.namespace, source.name);
    json_object *secret;

    if (!json_find(sources->keys, "", key))
        json_append(sources->keys, json_string(job->arena, key));
    if (!store_read(job, KIND_ANY_SECRET, source, LIVE_FULL, &secret))
        return false;
    /* cert-manager may need the Ingress to issue it, and Nextcloud runs without it. */
    if (!secret && text_equal(purpose, "tls")) {
        sources->missing_certificate = key;
        return true;
    }
    if (!secret)
        return refuse(&job->error, REASON_SECRET_NOT_FOUND,
                      "spec.%s names the Secret %s, which does not exist; create it there",
                      json_text(reference, "field"), key);

    struct secret_reader reader = {job, request->instance, request->effective, request->record,
                                   request->installed};
    const char *passed_over;
    json_object *values = secret_values_take(&reader, reference, secret, &passed_over);
    json_put(sources->passed_over, purpose, json_string(job->arena, passed_over));
    json_put(sources->credentials, purpose, values);
    if (text_equal(purpose, "s3"))
        sources->s3_secret = secret;
    if (text_is_among(purpose, PURPOSES_READ_AT_START))
        json_put(sources->revisions, secret_values_input(job->arena, secret),
                 json_at(secret, "metadata.resourceVersion"));
    return values;
}

bool secret_sources_read(const struct secret_request *request, struct secret_sources *sources_r)
{
    struct job *job = request->job;
    struct arena *arena = job->arena;
    struct secret_access_facts facts = {
        .instance = request->instance, .claim = request->claim, .granted = secret_grants_list(job)};
    json_object *granted = json_build(arena, "[]");
    bool from_claim = false, all_traced = true;

    *sources_r = (struct secret_sources){.references = reference_list(arena, request->effective),
                                         .credentials = json_build(arena, "{}"),
                                         .revisions = json_build(arena, "{}"),
                                         .passed_over = json_build(arena, "{}"),
                                         .keys = json_build(arena, "[]")};
    json_each (reference, sources_r->references) {
        const char *chosen = json_text(request->chosen, json_text(reference, "purpose"));
        enum secret_access access = SECRET_OF_OPERATOR;
        if ((!chosen && !decide(job, &facts, reference, &access)) ||
            !read_one(request, reference,
                      chosen ? key_split(arena, chosen) : locate(request, reference, access),
                      sources_r))
            return false;
        if (access == SECRET_GRANTED)
            json_append(granted, json_at(reference, "name"));
        from_claim |= access == SECRET_OF_CLAIM;
        all_traced &= access != SECRET_COPY_ONLY;
    }
    /* What is only missing for now, as in the middle of a restore, takes no grant away. */
    if ((all_traced || json_count(granted) > 0) && !secret_grants_keep(job, granted))
        return false;
    /* If the claim is gone, its namespace may be another tenant's by now. */
    return (!from_claim || store_confirm(job, KIND_CLAIM, request->claim)) &&
           (request->installed ||
            server_login_check_for_install(sources_r->credentials, &job->error));
}

bool secret_sources_locate_original(const struct secret_request *request, json_object *reference,
                                    struct address *address_r)
{
    struct secret_access_facts facts = {.instance = request->instance, .claim = request->claim};
    enum secret_access access;

    if (!decide(request->job, &facts, reference, &access))
        return false;
    *address_r =
        access == SECRET_COPY_ONLY ? (struct address){0} : locate(request, reference, access);
    return true;
}
