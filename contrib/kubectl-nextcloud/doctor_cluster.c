/* What instances need from the cluster: classes for their volumes and Ingresses, and spares. */
#include "contrib/kubectl-nextcloud/doctor_cluster.h"

#include "lib/base/text.h"

struct class
{
    const char *kind, *path, *default_mark;
    const char *field; /* of an instance's spec */
    enum result if_none;
    const char *consequence;
};

/* A pool or profile that names a class that is not there. Those that we may not read are passed
 * over. */
static const char *find_dangling(struct visit *visit, const struct class *class,
                                 json_object *present)
{
    static const struct {
        enum kind kind;
        const char *spec;
    } holders[] = {{KIND_POOL, "spec.template.spec"}, {KIND_PROFILE, "spec.defaults"}};

    array_each (holder, holders) {
        json_each (object, session_list(visit->session, holder->kind, NULL, NULL)) {
            const char *name = json_text(json_at(object, holder->spec), class->field);
            if (name && !text_is_among(name, TEXTS("", "-")) &&
                !json_find(present, "metadata.name", name))
                return text_format(visit->arena, "the %s %s names the %s %s",
                                   kinds[holder->kind].kind, object_name(object), class->kind,
                                   name);
        }
    }
    return NULL;
}

static struct finding check_class(struct visit *visit, const struct class *class)
{
    json_object *present = session_list_at(visit->session, class->path, NULL, NULL);

    if (!present)
        return finding_from_error(visit, text_format(visit->arena, "list %ses", class->kind));
    const char *dangling = find_dangling(visit, class, present);
    if (dangling)
        return finding_of(visit, RESULT_FAILED, "%s, which does not exist; correct its %s",
                          dangling, class->field);
    if (json_count(present) == 0)
        return finding_of(visit, class->if_none, "there is none, %s", class->consequence);
    json_each (candidate, present)
        if (text_equal(object_annotation(candidate, class->default_mark), "true"))
            return finding_of(visit, RESULT_OK, "%s is the default", object_name(candidate));
    return finding_of(visit, RESULT_WARNING,
                      "none is the default; annotate one with %s=true, or set %s in each profile",
                      class->default_mark, class->field);
}

struct finding doctor_cluster_check_storage_class(struct visit *visit)
{
    return check_class(visit,
                       &(struct class){"StorageClass", "/apis/storage.k8s.io/v1/storageclasses",
                                       "storageclass.kubernetes.io/is-default-class",
                                       "persistence.storageClass", RESULT_FAILED,
                                       "so no volume is made; install a storage provisioner"});
}

struct finding doctor_cluster_check_ingress_class(struct visit *visit)
{
    return check_class(visit,
                       &(struct class){"IngressClass", "/apis/networking.k8s.io/v1/ingressclasses",
                                       "ingressclass.kubernetes.io/is-default-class",
                                       "ingress.className", RESULT_WARNING,
                                       "so no host may be served; install an Ingress controller"});
}

struct finding doctor_cluster_check_pools(struct visit *visit)
{
    json_object *pools = session_list(visit->session, KIND_POOL, NULL, NULL);
    json_object *stocks = json_build(visit->arena, "[]");
    bool one_is_dry = false;

    if (!pools)
        return finding_from_error(visit, "list pools");
    json_each (pool, pools) {
        long ready = json_integer(pool, "status.available", 0);
        long wanted = json_integer(pool, "spec.replicas", 0);
        if (text_equal(json_text(pool, "status.phase"), "Failed"))
            return finding_of(visit, RESULT_FAILED, "%s has failed: %s", object_name(pool),
                              text_or(json_text(object_condition(pool, "Ready"), "message"), ""));
        one_is_dry |= wanted > 0 && ready == 0;
        json_append(stocks, json_string(visit->arena,
                                        text_format(visit->arena, "%s has %ld of %ld spares ready",
                                                    object_name(pool), ready, wanted)));
    }
    if (json_count(pools) == 0)
        return finding_of(visit, RESULT_OK, "there are none, so each tenant waits for an install");
    return finding_of(visit, one_is_dry ? RESULT_WARNING : RESULT_OK, "%s",
                      json_join(visit->arena, stocks, ", "));
}
