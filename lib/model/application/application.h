/*
 * The rules of an ApplicationInstallation and its ApplicationDefinition. Names, reasons and the
 * finalizer are Kubermatic's, so that its manifests and releases carry over. A definition may be
 * NULL wherever one is taken.
 */
#pragma once

#include "lib/kube/object.h"

#define APPLICATION_GROUP "apps.kubermatic.k8c.io"
#define APPLICATION_FINALIZER "kubermatic.k8c.io/cleanup-application-installation"

enum { APPLICATION_MAX_FAILURES = 5 };

struct deploy_options {
    bool wait, atomic, enable_dns;
    double timeout; /* for each hook and for the wait; 0 leaves it to helm */
};

/* Its namespace is NULL until spec.namespace names one. */
struct address application_release(struct arena *arena, json_object *installation);

/* What spec.namespace is, or is to become if it names none. */
json_object *application_namespace(struct arena *arena, json_object *installation,
                                   json_object *definition);

/* The namespace that its release is in or about to go to; NULL while it cannot be installed. */
const char *application_target(struct arena *arena, json_object *installation,
                               json_object *definition);

/* The entry of the definition's `versions` that is asked for, or a refusal. */
json_object *application_version(json_object *installation, json_object *definition,
                                 struct error *error);

struct deploy_options application_options(json_object *installation, json_object *definition);

/* Seconds between runs; 0 if there are to be none. */
double application_interval(json_object *installation, json_object *definition);

/* A digest that changes whenever a new run is due. */
const char *application_inputs_digest(struct arena *arena, json_object *installation,
                                      json_object *definition);

/* How often the present spec has failed. */
long application_failures(json_object *installation);

/* Which of `rivals`, all with the same release, has a better right to it; NULL if none has. */
json_object *application_outranked_by(struct arena *arena, json_object *installation,
                                      json_object *rivals);

/* The fields of a definition that ask for automatic installs, as a phrase; NULL if none does. */
const char *application_definition_idle_fields(struct arena *arena, json_object *definition);
