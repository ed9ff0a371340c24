/* Fitting a new Nextcloud's spec to the data that moves into it: version, database, space, apps. */
#pragma once

#include "contrib/kubectl-nextcloud/import/survey.h"

/* What lies below the spec. Each may be NULL. */
struct fit_layers {
    json_object *template; /* the spec of the pool's */
    json_object *profile, *version_map;
};

/*
 * `spec` has what the flags ask for. Adds restoreFrom, and whatever the layers would give otherwise
 * than the data needs. Fails if the data does not fit the cluster or the flags.
 */
bool fit_spec(struct arena *arena, json_object *spec, const struct survey *survey,
              const struct fit_layers *layers, struct error *error);

/* The enabled apps that neither come with Nextcloud nor bring their code. */
json_object *fit_apps_without_code(struct arena *arena, const struct survey *survey);
