/* The condition Exposed: whether the way to an instance's host has all that it needs. */
#pragma once

#include "lib/kube/object.h"

#define ANNOTATION_DEFAULT_INGRESS_CLASS "ingressclass.kubernetes.io/is-default-class"

struct exposed_report {
    bool is_exposed;
    enum reason reason; /* NO_REASON while there is nothing to say */
    const char *message;
};

/* `route` is as the cache has it, and may be NULL. */
struct exposed_report exposed_by_gateway(struct arena *arena, json_object *effective,
                                         json_object *route, bool gateway_is_missing);

struct exposed_ingress_facts {
    json_object *effective;
    json_object *ingress;            /* as the cache has it, or NULL */
    json_object *classes;            /* the cluster's IngressClasses; NULL if they are not known */
    const char *missing_certificate; /* the key of the Secret that should hold it, or NULL */
    bool is_open;                    /* Nextcloud is installed, so it has an Ingress */
};

struct exposed_report exposed_by_ingress(struct arena *arena,
                                         const struct exposed_ingress_facts *facts);

/*
 * The default class, for an Ingress without class or address; or NULL. If the cluster has another
 * class, that one's controller may be serving the Ingress, so it gets none.
 */
const char *exposed_class_to_assign(const struct exposed_ingress_facts *facts);
