/* As with create, only what must be is set, so that the pool and the profile decide the rest. */
#include "contrib/kubectl-nextcloud/import/fit.h"

#include <math.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/import/layout.h"
#include "contrib/kubectl-nextcloud/screen.h"
#include "lib/base/text.h"
#include "lib/kube/quantity.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/version_map.h"

#define GIBIBYTE 1073741824.0
#define CODE_BYTES GIBIBYTE /* Nextcloud's own lies on the volume too */
#define HEADROOM 1.25

/* Beside its rows, a loaded database has their indexes, and the log of the load. */
enum { LOADED_PER_DUMPED = 4 };

static bool is_known(struct arena *arena, json_object *map, long major)
{
    return version_map_newest(arena, map, text_format(arena, "%ld", major));
}

static bool check_version(struct arena *arena, const char *version, json_object *map,
                          struct error *error)
{
    long major = version_map_major(version), next = major;
    long newest = version_map_major(version_map_newest(arena, map, ""));

    if (is_known(arena, map, major))
        return true;
    if (major > newest)
        return fail(error,
                    "Nextcloud %s is too new: this cluster knows versions up to %ld; add it to the "
                    "NextcloudVersionMap default, or update the operator",
                    version, newest);
    while (!is_known(arena, map, next))
        next++;
    return fail(error, "Nextcloud %s is too old for this cluster; upgrade it to %ld where it is",
                version, next);
}

/* Nextcloud cannot go back, so a spec that means an older version would never be met. */
static bool fit_version(struct arena *arena, json_object *spec, json_object *effective,
                        const char *version, json_object *map, struct error *error)
{
    const char *asked = json_text(effective, "version");
    const char *meant = version_map_unalias(arena, map, asked);

    if (!check_version(arena, version, map, error))
        return false;
    if (strverscmp(text_or(version_map_newest(arena, map, meant), meant), version) >= 0)
        return true;
    if (json_at(spec, "version"))
        return fail(error, "--version %s is older than the data, which is of %s; leave it out",
                    asked, version);
    const char *major = text_format(arena, "%ld", version_map_major(version));
    bool is_ahead = strverscmp(version, version_map_newest(arena, map, major)) > 0;
    json_put(spec, "version", json_string(arena, is_ahead ? version : major));
    return true;
}

static bool fit_database(struct arena *arena, json_object *spec, const char *type,
                         struct error *error)
{
    bool is_external = json_at(spec, "database.credentialsSecret");

    if (text_equal(type, "mysql") && !is_external)
        return fail(error, "the data is in MySQL or MariaDB, which the operator does not run; name "
                           "an empty database with --database-secret");
    if (text_equal(type, "sqlite") && is_external)
        return fail(error,
                    "the data is in SQLite, so it needs no server; leave out --database-secret");
    json_set(spec, "database.type", json_string(arena, type));
    if (text_equal(type, "postgresql"))
        json_set(spec, "database.managed", json_boolean(arena, !is_external));
    return true;
}

static void grow(struct arena *arena, json_object *spec, json_object *effective, const char *path,
                 double bytes)
{
    if (quantity_bytes(json_spelling(effective, path)) < bytes)
        json_set(spec, path,
                 json_string(arena, text_format(arena, "%.0fGi", ceil(bytes / GIBIBYTE))));
}

static bool fit_space(struct arena *arena, json_object *spec, json_object *effective,
                      const struct survey *survey, struct error *error)
{
    const char *given = json_text(spec, "persistence.size");
    double database = (double)survey->database_bytes;
    double needed = (double)survey->bytes + database + CODE_BYTES;

    if (given && quantity_bytes(given) < needed)
        return fail(error,
                    "--size %s is too small: the data and Nextcloud's code take %s; give more, or "
                    "leave it out",
                    given, screen_size(arena, (long)needed));
    if (!given)
        grow(arena, spec, effective, "persistence.size", needed * HEADROOM);
    if (json_flag(effective, "database.managed", false))
        grow(arena, spec, effective, "database.postgres.storage.size",
             database * LOADED_PER_DUMPED);
    if (!json_flag(effective, "persistence.enabled", true))
        json_set(spec, "persistence.enabled", json_boolean(arena, true));
    if (json_flag(effective, "s3.enabled", false))
        json_set(spec, "s3.enabled", json_boolean(arena, false));
    return true;
}

json_object *fit_apps_without_code(struct arena *arena, const struct survey *survey)
{
    json_object *ids = json_build(arena, "[]");

    json_each_member (app, survey->apps)
        if (!json_member(survey->with_code, app.key) &&
            !layout_is_shipped(app.key, version_map_major(survey->version)))
            json_append(ids, json_string(arena, app.key));
    return ids;
}

static bool fit_apps(struct arena *arena, json_object *spec, const struct survey *survey,
                     struct error *error)
{
    json_each (app, fit_apps_without_code(arena, survey)) {
        const char *id = json_text(app, "");
        if (!apps_id_is_valid(id) || text_equal(id, APP_OIDC))
            return fail(error,
                        "the app \"%.80s\" is enabled, but its code is missing; give that with "
                        "--apps, or disable the app",
                        id);
        /* spec.apps would enable it for everybody. */
        if (!json_flag(json_member(survey->apps, id), "", false))
            return fail(error,
                        "the app %s is enabled for some groups, but its code is missing; give that "
                        "with --apps, or disable the app",
                        id);
        json_set(spec, text_format(arena, "apps.custom.%s", id), json_build(arena, "{}"));
    }
    return true;
}

bool fit_spec(struct arena *arena, json_object *spec, const struct survey *survey,
              const struct fit_layers *layers, struct error *error)
{
    if (!fit_database(arena, spec, survey->database, error) ||
        !fit_apps(arena, spec, survey, error))
        return false;
    json_object *effective =
        spec_resolve(arena, spec_merge(arena, layers->template, spec), layers->profile, error);

    json_put(spec, "restoreFrom", json_build(arena, "{import: {version: %s}}", survey->version));
    return effective &&
           fit_version(arena, spec, effective, survey->version, layers->version_map, error) &&
           fit_space(arena, spec, effective, survey, error);
}
