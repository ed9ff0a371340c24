/* The rules of ownership: spares, bindings, and what happens to data when they end. */
#include "lib/model/pool/binding.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/crypto.h"
#include "lib/base/embed.h"
#include "lib/base/json_tree.h"
#include "lib/kube/intake.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/spec.h"

#define DNS_LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
#define LABEL_KEY \
    "^(" DNS_LABEL "(\\." DNS_LABEL ")*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"

/* An instance carries its template in an annotation, and all of those together have 256 KiB. */
enum { MAX_TEMPLATE_BYTES = 250 << 10, MAX_LABEL_PREFIX = 253 };

EMBED_FILE(name_words, "conf/names.yaml");

bool instance_is_spare(json_object *instance)
{
    return text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_NO) &&
           !object_annotation(instance, ANNOTATION_TOKEN) && !object_is_terminating(instance);
}

bool instance_is_assigned(json_object *instance)
{
    /* The annotations say so even when somebody has changed the label. */
    return object_annotation(instance, ANNOTATION_CLAIM) && !instance_is_retained(instance);
}

bool instance_is_retained(json_object *instance)
{
    return text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_RETAINED);
}

bool instance_grace_ends(json_object *instance, time_t *end_r)
{
    return instance_is_retained(instance) &&
           timestamp_parse(object_annotation(instance, ANNOTATION_DELETE_AFTER), end_r);
}

bool instance_is_due_to_be_erased(json_object *instance)
{
    time_t end;
    return instance_grace_ends(instance, &end) && !object_annotation(instance, ANNOTATION_BIND_TO);
}

bool instance_is_ready(json_object *instance)
{
    return condition_is_true(object_condition(instance, "Ready")) &&
           json_integer(instance, "status.observedGeneration", -1) == object_generation(instance);
}

bool instance_has_foreign_data(json_object *instance)
{
    return condition_has_reason(object_condition(instance, "Configured"), REASON_VOLUME_IN_USE);
}

bool namespace_is_own(json_object *namespace, json_object *instance)
{
    SCOPED_ARENA(arena);

    return text_equal(object_name(namespace), object_namespace(instance)) &&
           text_equal(object_annotation(namespace, ANNOTATION_INSTANCE),
                      object_key(arena, instance));
}

bool namespace_vouches_for(json_object *namespace, json_object *instance)
{
    SCOPED_ARENA(arena);
    const char *pool = text_or(object_label(instance, LABEL_POOL), "");

    if (namespace_is_own(namespace, instance))
        return text_equal(text_or(object_label(namespace, LABEL_POOL), ""), pool);
    return text_equal(object_name(namespace), object_namespace(instance)) &&
           object_label(namespace, text_format(arena, LABEL_SHARED_BY "%s", pool));
}

bool pattern_is_shared(const char *pattern)
{
    return pattern && !strchr(pattern, '*');
}

const char *namespace_from_pattern(struct arena *arena, const char *pattern, const char *name)
{
    if (!pattern || pattern_is_shared(pattern))
        return text_or(pattern, name);
    int before = (int)strcspn(pattern, "*");
    return text_format(arena, "%.*s%s%s", before, pattern, name, pattern + before + 1);
}

const char *instance_name_from_seed(struct arena *arena, const char *seed)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    json_object *words = builtin_read(arena, name_words);
    json_object *adjectives = json_at(words, "adjectives"), *nouns = json_at(words, "nouns");
    unsigned long long dice = strtoull(text_copy(arena, digest_text(arena, seed), 16), NULL, 16);
    char suffix[7] = "";

    for (size_t i = 0; i < sizeof suffix - 1; i++, dice /= sizeof alphabet - 1)
        suffix[i] = alphabet[dice % (sizeof alphabet - 1)];
    return text_format(
        arena, "nc-%s-%s-%s",
        json_text(json_element(adjectives, dice % json_count(adjectives)), ""),
        json_text(json_element(nouns, dice / json_count(adjectives) % json_count(nouns)), ""),
        suffix);
}

bool binding_holds(json_object *instance, json_object *claim)
{
    SCOPED_ARENA(arena);
    /* A token can be copied into a new claim, which must not inherit what is being erased. */
    const char *token = object_annotation(instance, ANNOTATION_ERASE)
                            ? NULL
                            : object_annotation(instance, ANNOTATION_TOKEN);

    return instance_is_assigned(instance) &&
           text_equal(object_annotation(instance, ANNOTATION_CLAIM), object_key(arena, claim)) &&
           (text_equal(object_annotation(instance, ANNOTATION_CLAIM_UID), object_uid(claim)) ||
            text_equal(token, object_annotation(claim, ANNOTATION_TOKEN)));
}

bool binding_is_awaited(json_object *instance, json_object *claim)
{
    SCOPED_ARENA(arena);
    struct address served = key_split(arena, object_annotation(instance, ANNOTATION_CLAIM));

    return instance_is_retained(instance) &&
           text_equal(object_namespace(claim), served.namespace) &&
           text_equal(object_annotation(claim, ANNOTATION_INSTANCE), object_key(arena, instance)) &&
           text_equal(object_annotation(claim, ANNOTATION_TOKEN),
                      object_annotation(instance, ANNOTATION_TOKEN));
}

bool binding_missed_pool(json_object *instance, json_object *claim)
{
    return instance && json_at(claim, "spec.poolSelector") && !object_label(instance, LABEL_POOL);
}

const char *binding_mark(struct arena *arena, json_object *instance)
{
    const char *token = object_annotation(instance, ANNOTATION_TOKEN);
    return token ? digest_text(arena, token) : NULL;
}

bool pool_check_template(json_object *pool, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *template = json_at(pool, "spec.template");

    json_each_member (label, json_at(template, "metadata.labels"))
        if (!text_matches(label.key, LABEL_KEY) || strcspn(label.key, "/") > MAX_LABEL_PREFIX)
            return refuse(
                error, REASON_INVALID_SPEC,
                "\"%.100s\" in spec.template.metadata.labels of the pool %s is no label's "
                "key; give one such as plan or example.com/plan",
                label.key, object_name(pool));
    return strlen(json_print(arena, template)) <= MAX_TEMPLATE_BYTES ||
           refuse(error, REASON_TOO_LARGE,
                  "spec.template is larger than %d KiB in the pool %s; shorten it, or move its "
                  "settings and helm.values to a profile",
                  MAX_TEMPLATE_BYTES >> 10, object_name(pool));
}

json_object *instance_template(struct arena *arena, json_object *instance)
{
    const char *text = object_annotation(instance, ANNOTATION_TEMPLATE);
    struct error counts_as_absent;

    return text ? json_parse(arena, text, strlen(text), &counts_as_absent) : NULL;
}

bool instance_check_template(json_object *instance, struct error *error)
{
    SCOPED_ARENA(arena);

    return json_object_is_type(instance_template(arena, instance), json_type_object) ||
           refuse(error, REASON_TEMPLATE_DAMAGED,
                  "the annotation " ANNOTATION_TEMPLATE " of the instance %s is missing or "
                  "damaged; have an administrator restore it from a backup",
                  object_key(arena, instance));
}

json_object *claim_instance_spec(struct arena *arena, json_object *claim, json_object *template)
{
    json_object *spec = spec_merge(arena, json_at(template, "spec"), json_at(claim, "spec"));

    json_put(spec, "poolSelector", NULL);
    json_put(spec, "reclaimPolicy", NULL);
    /* To ask for a managed database is to ask for PostgreSQL, whatever the template has. */
    if (json_flag(claim, "spec.database.managed", false) && !json_at(claim, "spec.database.type"))
        json_set(spec, "database.type", NULL);
    /* A tenant's own database takes the place of the template's managed one. */
    if (json_at(claim, "spec.database") && !json_at(claim, "spec.database.managed") &&
        (json_at(spec, "database.credentialsSecret") ||
         !text_equal(text_or(json_text(spec, "database.type"), "postgresql"), "postgresql")))
        json_set(spec, "database.managed", NULL);
    return spec;
}

bool instance_follows_claim(json_object *instance, json_object *claim)
{
    SCOPED_ARENA(arena);
    json_object *wanted = claim_instance_spec(arena, claim, instance_template(arena, instance));

    return json_integer(claim, "status.refusedGeneration", -1) == object_generation(claim) ||
           json_count(json_diff(arena, json_at(instance, "spec"), wanted)) == 0;
}

json_object *instance_with_pool(struct arena *arena, json_object *instance, json_object *pool)
{
    json_object *edited = json_copy(arena, instance);
    json_object *old = instance_template(arena, instance);
    json_object *template = json_merge(arena, NULL, json_at(pool, "spec.template"));

    json_each_member (label, json_at(old, "metadata.labels"))
        object_set_label(edited, label.key, NULL);
    json_each_member (label, json_at(template, "metadata.labels"))
        object_set_label(edited, label.key, json_text(label.value, ""));
    object_set_label(edited, LABEL_ASSIGNED, ASSIGNED_NO);
    object_set_label(edited, LABEL_POOL, object_name(pool));
    if (!json_equal(old, template))
        object_set_annotation(edited, ANNOTATION_TEMPLATE, json_print(arena, template));
    object_set_annotation(edited, ANNOTATION_POOL_POLICY,
                          json_text(pool, "spec.lifecycle.reclaimPolicy"));
    object_set_finalizer(edited, FINALIZER, true);
    json_put(edited, "spec", json_merge(arena, NULL, json_at(template, "spec")));
    return edited;
}

json_object *instance_with_claim(struct arena *arena, json_object *instance, json_object *claim)
{
    json_object *edited = json_copy(arena, instance);

    object_set_label(edited, LABEL_ASSIGNED, ASSIGNED_YES);
    object_set_label(edited, LABEL_TENANT, object_namespace(claim));
    object_set_annotation(edited, ANNOTATION_CLAIM, object_key(arena, claim));
    object_set_annotation(edited, ANNOTATION_CLAIM_UID, object_uid(claim));
    object_set_annotation(edited, ANNOTATION_TOKEN, object_annotation(claim, ANNOTATION_TOKEN));
    object_set_annotation(edited, ANNOTATION_BIND_TO, NULL);
    object_set_annotation(edited, ANNOTATION_DELETE_AFTER, NULL);
    /* A claim's own order to erase stands, even if the cache still shows that claim alive. */
    if (!instance_is_assigned(instance))
        object_set_annotation(edited, ANNOTATION_ERASE, NULL);
    /* The pool that was meant may have said Retain. */
    if (binding_missed_pool(instance, claim))
        object_set_annotation(edited, ANNOTATION_POOL_POLICY, "Retain");
    requests_pass_down(claim, edited);
    json_put(edited, "spec", claim_instance_spec(arena, claim, instance_template(arena, instance)));
    return edited;
}

json_object *instance_retained(struct arena *arena, json_object *instance, const char *delete_after)
{
    json_object *edited = json_copy(arena, instance);

    object_set_label(edited, LABEL_ASSIGNED, ASSIGNED_RETAINED);
    object_set_annotation(edited, ANNOTATION_CLAIM_UID, NULL);
    object_set_annotation(edited, ANNOTATION_DELETE_AFTER, delete_after);
    object_set_annotation(edited, ANNOTATION_ERASE, NULL);
    return edited;
}

enum reclaim reclaim_decide(json_object *claim, json_object *instance, bool uninstalling)
{
    const char *policy = text_or(json_text(claim, "spec.reclaimPolicy"),
                                 object_annotation(instance, ANNOTATION_POOL_POLICY));

    if (uninstalling || instance_has_foreign_data(instance))
        return RECLAIM_RETAIN;
    if (!policy)
        return RECLAIM_AFTER_GRACE;
    return text_equal(policy, "Delete") ? RECLAIM_DELETE : RECLAIM_RETAIN;
}

enum teardown teardown_decide(const struct teardown_facts *facts)
{
    json_object *instance = facts->instance;
    bool never_used = text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_NO) &&
                      !object_annotation(instance, ANNOTATION_TOKEN) && !facts->may_hold_data &&
                      namespace_vouches_for(facts->namespace, instance) &&
                      !instance_has_foreign_data(instance);

    if (facts->uninstalling)
        return TEARDOWN_LET_GO;
    /* Whoever deleted the namespace has already decided about the data. */
    if (object_annotation(instance, ANNOTATION_ERASE) || object_is_terminating(facts->namespace))
        return TEARDOWN_ERASE;
    if (binding_holds(instance, facts->claim) && !object_label(instance, LABEL_FORCE_DELETE))
        return TEARDOWN_BLOCKED;
    return never_used ||
                   (facts->delete_on_cleanup && !object_annotation(instance, ANNOTATION_TOKEN))
               ? TEARDOWN_ERASE
               : TEARDOWN_KEEP_DATA;
}
