/*
 * A tenant can write any annotation on their claim, so the claim never says which instances are
 * its own: the instances do.
 */
#include "contrib/kubectl-nextcloud/erase/tenant.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"

struct address tenant_address(const char *namespace, const char *given)
{
    const char *slash = strchr(given, '/');

    return (struct address){namespace, slash ? slash + 1 : given};
}

const char *tenant_owner_of(struct arena *arena, json_object *instance)
{
    return text_or(object_annotation(instance, ANNOTATION_CLAIM), object_key(arena, instance));
}

bool tenant_names_repository(const char *key, const char *path)
{
    return key && text_starts_with(path, key) &&
           text_matches(path + strlen(key), "^-[a-z0-9]{12}$");
}

static json_object *find_by_key(struct arena *arena, json_object *objects, const char *key)
{
    json_each (object, objects)
        if (text_equal(object_key(arena, object), key))
            return object;
    return NULL;
}

static bool check_is_free(struct arena *arena, const struct tenant *tenant, json_object *instance,
                          bool by_claim, struct error *error)
{
    const char *key = object_key(arena, instance);
    const char *offer = object_annotation(instance, ANNOTATION_BIND_TO);
    struct address claim = key_split(arena, object_annotation(instance, ANNOTATION_CLAIM));

    if (!by_claim && instance_is_assigned(instance))
        return fail(error, "the instance %s belongs to a Nextcloud; erase nc/%s -n %s instead", key,
                    claim.name, claim.namespace);
    if (instance_is_spare(instance))
        return fail(error, "the instance %s is a spare, which has had no tenant", key);
    if (offer && !(tenant->claim && text_equal(offer, object_key(arena, tenant->claim))))
        return fail(error, "the instance %s is on offer to %s; remove its annotation %s first", key,
                    offer, ANNOTATION_BIND_TO);
    return true;
}

static bool add_earlier(struct arena *arena, const struct tenant_facts *facts,
                        struct tenant *tenant, struct error *error)
{
    json_each (entry, facts->earlier) {
        const char *key = json_text(entry, "");
        json_object *live = find_by_key(arena, tenant->others, key);
        if (live)
            return fail(error, "an earlier run began to erase the instance %s, which now is %s's",
                        key, tenant_owner_of(arena, live));
        if (!find_by_key(arena, tenant->instances, key))
            json_append(tenant->instances,
                        kind_new_object(arena, KIND_INSTANCE, key_split(arena, key)));
    }
    return true;
}

bool tenant_choose(struct arena *arena, const struct tenant_facts *facts, struct tenant *tenant_r,
                   struct error *error)
{
    struct address address = tenant_address(facts->namespace, facts->given);
    const char *key = key_join(arena, address.namespace, address.name);
    json_object *claim = find_by_key(arena, facts->claims, key);
    json_object *named = find_by_key(arena, facts->instances, key);
    bool says_claim = text_starts_with(facts->given, "nc/");
    bool by_claim = says_claim || (!text_starts_with(facts->given, "nci/") && (claim || !named));

    *tenant_r = (struct tenant){address, by_claim ? claim : NULL, json_build(arena, "[]"),
                                json_build(arena, "[]")};
    json_each (other, facts->claims)
        if (other != tenant_r->claim)
            json_append(tenant_r->others, other);
    json_each (instance, facts->instances) {
        bool is_meant = by_claim ? text_equal(object_annotation(instance, ANNOTATION_CLAIM), key)
                                 : instance == named;
        if (is_meant && !check_is_free(arena, tenant_r, instance, by_claim, error))
            return false;
        json_append(is_meant ? tenant_r->instances : tenant_r->others, instance);
    }
    /* An instance that was deleted has left its volumes and Secrets under its name. */
    if (!says_claim && !tenant_r->claim && json_count(tenant_r->instances) == 0)
        json_append(tenant_r->instances, kind_new_object(arena, KIND_INSTANCE, address));
    return add_earlier(arena, facts, tenant_r, error);
}

const char *tenant_spares_repository(struct arena *arena, const struct tenant *tenant,
                                     const char *path)
{
    static const char present[] = "status.desiredBackups.repository";
    json_object *user = json_find(tenant->others, present, path);

    if (user)
        return text_format(arena, "the instance %s uses it", object_key(arena, user));
    if (json_find(tenant->instances, present, path))
        return NULL;
    if (json_find(tenant->instances, "spec.restoreFrom.repository", path))
        return "it was recovered from there; once no cluster has that Nextcloud, run erase again "
               "with --bucket";
    json_each (other, tenant->others)
        if (tenant_names_repository(tenant_owner_of(arena, other), path))
            return text_format(arena, "it may belong to %s, which backs up under the same name",
                               object_key(arena, other));
    return NULL;
}
