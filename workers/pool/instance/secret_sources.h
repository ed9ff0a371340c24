/*
 * Reading the Secrets that an instance's spec names, each from where secret_access.h allows. It
 * changes nothing of the instance's, so a moved database is refused before it is copied.
 */
#pragma once

#include "lib/model/instance/record.h"
#include "workers/store.h"

struct secret_request {
    struct job *job;
    json_object *instance, *effective;
    json_object *claim; /* or NULL */
    bool installed;
    json_object *chosen; /* by purpose, the key of a Secret that is known to be its own; or NULL */
    const struct record *record; /* for secret_sources_read() */
};

/* All are in the job's arena. */
struct secret_sources {
    json_object *references;         /* see reference_list() */
    json_object *credentials;        /* the values, by purpose */
    json_object *revisions;          /* of those that a pod reads at its start, by "Secret KEY" */
    json_object *passed_over;        /* for each copy's ANNOTATION_PASSED_OVER, by purpose */
    json_object *s3_secret;          /* the one that those of s3 are from, or NULL */
    json_object *keys;               /* for status.dependencies.secrets; after a failure too */
    const char *missing_certificate; /* the key of the Secret in ingress.tls, if that is absent */
};

bool secret_sources_read(const struct secret_request *request, struct secret_sources *sources_r);

/* Where a Secret or an image's ConfigMap lies. It is empty if the instance may not read there. */
bool secret_sources_locate_original(const struct secret_request *request, json_object *reference,
                                    struct address *address_r);
