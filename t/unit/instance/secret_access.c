/* Whose Secret an instance may read. */
#include "t/unit/harness.h"

#include "lib/kube/object.h"
#include "lib/model/instance/secret_access.h"

#define MAIL "{mail: {credentialsSecret: s}}"
#define OTHER_MAIL "{mail: {credentialsSecret: other}}"
#define AS_ADMIN "{admin: {credentialsSecret: s}}"
#define S3 "{s3: {credentialsSecret: s}}"
#define S3_IN(bucket) "{s3: {credentialsSecret: s, bucket: " bucket "}}"

#define BOUND "{metadata: {annotations: {k8s.bnerd.com/claim: t/c, k8s.bnerd.com/claim-uid: u}}}"
#define BOUND_TO_EARLIER \
    "{metadata: {annotations: {k8s.bnerd.com/claim: t/c, k8s.bnerd.com/claim-uid: old}}}"
#define RETAINED \
    "{metadata: {labels: {assigned: retained}, annotations: {k8s.bnerd.com/claim: t/c}}}"
#define DAMAGED "{metadata: {annotations: {k8s.bnerd.com/template: '{', k8s.bnerd.com/claim: t/c}}}"

#define MADE_FOR(key, more)                                               \
    "{metadata: {name: n, labels: {k8s.bnerd.com/pool: p}, annotations: " \
    "{k8s.bnerd.com/instance: " key "}" more "}}"
#define OWN MADE_FOR("n/i", "")
#define SHARED_BY(pool) "{metadata: {name: n, labels: {pool.k8s.bnerd.com/" pool ": 'true'}}}"
#define SHARED SHARED_BY("p")
#define ANYBODYS "{metadata: {name: n}}"

/* `template`, `claim` and `pool` are those layers' specs. `asked` has the facts that it needs. */
struct row {
    const char *story;
    enum secret_access access;
    const char *asked;
    const char *spec, *template, *namespace;
    const char *marks, *claim, *pool, *granted;
};

static struct secret_access_facts facts_of(struct arena *arena, const struct row *row)
{
    json_object *instance =
        json_build(arena, "{metadata: {namespace: 'n', name: 'i'}, spec: %p}", tree(row->spec));

    object_set_label(instance, "k8s.bnerd.com/pool", "p");
    if (row->template)
        object_set_annotation(
            instance, "k8s.bnerd.com/template",
            json_print(arena, json_build(arena, "{spec: %p}", tree(row->template))));
    return (struct secret_access_facts){
        .instance = json_merge(arena, instance, tree(text_or(row->marks, "{}"))),
        .claim =
            row->claim
                ? json_build(arena, "{metadata: {namespace: 't', name: 'c', uid: 'u'}, spec: %p}",
                             tree(row->claim))
                : NULL,
        .granted =
            json_at(tree(text_format(arena, "{names: [%s]}", text_or(row->granted, ""))), "names"),
    };
}

static void check(struct arena *arena, const struct row *row, const char *reference)
{
    struct secret_access_facts facts = facts_of(arena, row);
    enum secret_access access = secret_access_decide(&facts, tree(reference));
    const char *asked = "";

    if (access == SECRET_ASK_NAMESPACE) {
        asked = "namespace";
        facts.knows_namespace = true;
        facts.namespace = tree(row->namespace);
        access = secret_access_decide(&facts, tree(reference));
    }
    if (access == SECRET_ASK_POOL) {
        asked = text_format(arena, "%s pool", asked);
        facts.knows_pool = true;
        facts.pool =
            row->pool ? json_build(arena, "{spec: {template: {spec: %p}}}", tree(row->pool)) : NULL;
        access = secret_access_decide(&facts, tree(reference));
    }
    about(row->story);
    expect_number(access, row->access);
    expect_text(asked, row->asked);
}

TEST(a_reference_means_the_namespace_of_whoever_wrote_it)
{
    static const struct row rows[] = {
        {"a profile's", SECRET_OF_OPERATOR, "", "{}"},
        {"a profile's, under a claim", SECRET_OF_OPERATOR, "", "{}", "{}", OWN, BOUND, "{}"},
        {"made by hand", SECRET_OF_INSTANCE, "", MAIL},
        {"made by hand, with a pool's label", SECRET_OF_INSTANCE, "", MAIL, NULL, SHARED,
         .pool = MAIL, .granted = "s"},
        {"a claim's", SECRET_OF_CLAIM, "namespace", MAIL, "{}", OWN, BOUND, MAIL},
        {"a claim's, in a shared namespace", SECRET_OF_CLAIM, "namespace", MAIL, "{}", SHARED,
         BOUND, MAIL},
        {"a claim's, of the same name as the template's", SECRET_OF_CLAIM, "namespace", MAIL, MAIL,
         OWN, BOUND, MAIL, MAIL, "s"},
        {"a spare's template", SECRET_OF_OPERATOR, "namespace", MAIL, MAIL, OWN},
        {"a tenant's template", SECRET_OF_OPERATOR, "namespace", MAIL, MAIL, OWN, BOUND, "{}"},
        {"one that the claim has since dropped", SECRET_COPY_ONLY, "namespace", MAIL, "{}", OWN,
         BOUND, OTHER_MAIL},
        {"the template's name, for another purpose", SECRET_COPY_ONLY, "namespace", MAIL, AS_ADMIN,
         OWN, BOUND, "{}"},
        {"retained", SECRET_COPY_ONLY, "namespace", MAIL, MAIL, OWN, RETAINED, MAIL},
        {"a later claim of the same name", SECRET_COPY_ONLY, "namespace", MAIL, "{}", OWN,
         BOUND_TO_EARLIER, MAIL},
        {"a damaged template", SECRET_COPY_ONLY, "namespace", MAIL, NULL, OWN, DAMAGED},

        {"a forged template", SECRET_COPY_ONLY, "namespace", MAIL, MAIL, ANYBODYS, .pool = MAIL,
         .granted = "s"},
        {"a forged binding", SECRET_COPY_ONLY, "namespace", MAIL, "{}", ANYBODYS, BOUND, MAIL},
        {"a binding without a template", SECRET_COPY_ONLY, "namespace", MAIL, NULL, SHARED, BOUND,
         MAIL},
        {"another instance's namespace", SECRET_COPY_ONLY, "namespace", MAIL, MAIL,
         MADE_FOR("n/j", ""), .pool = MAIL},
        {"another pool's namespace", SECRET_COPY_ONLY, "namespace", MAIL, MAIL, SHARED_BY("q"),
         .pool = MAIL},
        {"a namespace that is going", SECRET_COPY_ONLY, "namespace", MAIL, MAIL,
         MADE_FOR("n/i", ", deletionTimestamp: now")},
        {"no namespace", SECRET_COPY_ONLY, "namespace", MAIL, MAIL, NULL},

        {"shared, and the pool names it", SECRET_GRANTED, "namespace pool", MAIL, MAIL, SHARED,
         .pool = MAIL},
        {"shared, and granted before", SECRET_GRANTED, "namespace", MAIL, MAIL, SHARED,
         .granted = "other, s"},
        {"shared, and another was granted", SECRET_COPY_ONLY, "namespace pool", MAIL, MAIL, SHARED,
         .pool = OTHER_MAIL, .granted = "other"},
        {"shared, and the pool has another use for it", SECRET_COPY_ONLY, "namespace pool", MAIL,
         MAIL, SHARED, .pool = AS_ADMIN},
        {"shared, and the pool is gone", SECRET_COPY_ONLY, "namespace pool", MAIL, MAIL, SHARED},
        {"shared, granted, and not in the template", SECRET_COPY_ONLY, "namespace", MAIL, "{}",
         SHARED, .pool = MAIL, .granted = "s"},
    };

    array_each (row, rows)
        check(arena, row, "{purpose: mail, field: mail.credentialsSecret, name: s}");
}

TEST(the_operators_keys_open_only_the_templates_bucket)
{
    static const struct row rows[] = {
        {"the Secret's bucket", SECRET_OF_OPERATOR, "namespace", S3, S3, OWN},
        {"the template's bucket", SECRET_OF_OPERATOR, "namespace", S3_IN("a"), S3_IN("a"), OWN},
        {"a bucket that the claim has since dropped", SECRET_COPY_ONLY, "namespace", S3_IN("b"), S3,
         OWN, BOUND, "{}"},
        {"the tenant's keys and bucket", SECRET_OF_CLAIM, "namespace", S3_IN("b"), S3, OWN, BOUND,
         S3_IN("b")},
    };

    array_each (row, rows)
        check(arena, row, "{purpose: s3, field: s3.credentialsSecret, name: s}");
}

TEST(an_image_is_traced_with_its_key)
{
    static const char logo[] = "{theming: {logo: {configMap: s, key: k}}}",
                      other[] = "{theming: {logo: {configMap: s, key: other}}}";
    static const struct row rows[] = {
        {"a profile's", SECRET_OF_OPERATOR, "", "{}"},
        {"the template's", SECRET_OF_OPERATOR, "namespace", logo, logo, OWN, BOUND, "{}"},
        {"a claim's, as the template's", SECRET_OF_CLAIM, "namespace", logo, logo, OWN, BOUND,
         logo},
        {"a key that the claim has since dropped", SECRET_COPY_ONLY, "namespace", logo, other, OWN,
         BOUND, "{}"},
        {"shared, and the pool names it", SECRET_GRANTED, "namespace pool", logo, logo, SHARED,
         .pool = logo},
        {"shared, and only a Secret of that name was granted", SECRET_COPY_ONLY, "namespace pool",
         logo, logo, SHARED, .pool = other, .granted = "s"},
    };

    array_each (row, rows)
        check(arena, row, "{purpose: logo, field: theming.logo, name: {configMap: s, key: k}}");
}

TEST(each_name_of_a_list_is_traced_alone)
{
    static const char both[] = "{image: {pullSecrets: [a, s]}}",
                      one[] = "{image: {pullSecrets: [a]}}";
    static const struct row rows[] = {
        {"the pool has both", SECRET_GRANTED, "namespace pool", both, both, SHARED, .pool = both},
        {"one was added", SECRET_COPY_ONLY, "namespace pool", both, both, SHARED, .pool = one,
         .granted = "a"},
    };

    array_each (row, rows)
        check(arena, row, "{purpose: pull-1, field: image.pullSecrets, name: s}");
}
