/* Finding the layer that wrote a reference, since an instance's spec is a merge of them. */
#include "lib/model/instance/secret_access.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/reference.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"

/* A spec that a claim has since dropped may name the template's Secret with the tenant's bucket. */
static bool is_from_template(json_object *reference, json_object *instance, json_object *template)
{
    static const struct {
        const char *purpose, *path;
    } places[] = {{"s3", "spec.s3.bucket"},
                  {"backup", "spec.backups.data.bucket"},
                  {"backup", "spec.backups.data.endpoint"}};

    array_each (place, places)
        if (text_equal(json_text(reference, "purpose"), place->purpose) &&
            !json_equal(json_at(instance, place->path), json_at(template, place->path)))
            return false;
    return reference_is_in(reference, json_at(template, "spec"));
}

/* People can write a template there themselves, so it counts only if the pool has it or had it. */
static enum secret_access in_shared_namespace(const struct secret_access_facts *facts,
                                              json_object *reference)
{
    if (json_find(facts->granted, "", json_text(reference, "name")))
        return SECRET_GRANTED;
    if (!facts->knows_pool)
        return SECRET_ASK_POOL;
    return reference_is_in(reference, json_at(facts->pool, "spec.template.spec"))
               ? SECRET_GRANTED
               : SECRET_COPY_ONLY;
}

enum secret_access secret_access_decide(const struct secret_access_facts *facts,
                                        json_object *reference)
{
    SCOPED_ARENA(arena);
    json_object *instance = facts->instance, *template = pool_template_of(arena, instance);

    if (!reference_is_in(reference, json_at(instance, "spec")))
        return SECRET_OF_OPERATOR; /* the profile's */
    if (!template && !object_annotation(instance, ANNOTATION_CLAIM))
        return SECRET_OF_INSTANCE;
    if (!facts->knows_namespace)
        return SECRET_ASK_NAMESPACE;
    if (!namespace_proves_genuine(facts->namespace, instance) || instance_is_retained(instance))
        return SECRET_COPY_ONLY;
    if (binding_holds(instance, facts->claim) &&
        reference_is_in(reference, json_at(facts->claim, "spec")))
        return SECRET_OF_CLAIM;
    if (!is_from_template(reference, instance, template))
        return SECRET_COPY_ONLY;
    return namespace_is_own(facts->namespace, instance) ? SECRET_OF_OPERATOR
                                                        : in_shared_namespace(facts, reference);
}
