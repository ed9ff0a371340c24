/* A mismatch would give a Nextcloud that starts, and then cannot open its passwords or files. */
#include "contrib/kubectl-nextcloud/import/survey.h"

#include <string.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"
#include "lib/model/instance/version_map.h"

static const char *database_type(const char *dbtype)
{
    if (text_is_among(dbtype, TEXTS("sqlite", "sqlite3")))
        return "sqlite";
    if (text_equal(dbtype, "pgsql"))
        return "postgresql";
    return text_equal(dbtype, "mysql") ? "mysql" : NULL;
}

static bool has_object_store(json_object *config)
{
    return json_count(json_at(config, "objectstore")) ||
           json_count(json_at(config, "objectstore_multibucket"));
}

bool survey_read_config(struct arena *arena, json_object *config, struct survey *survey,
                        struct error *error)
{
    static const char *const needed[] = {"version", "dbtype", "instanceid", "secret",
                                         "passwordsalt"};
    const char *version = json_text(config, "version");

    array_each (key, needed)
        if (!*text_or(json_text(config, *key), ""))
            return fail(error,
                        "config.php does not have '%s' as a plain string; give the one of the "
                        "installed Nextcloud, with the settings of its other *.config.php in it",
                        *key);
    if (!text_matches(version, "^[0-9]{1,3}(\\.[0-9]{1,3}){3}$"))
        return fail(error, "config.php has the version \"%.40s\", and not one such as 33.0.2.2",
                    version);
    if (has_object_store(config))
        return fail(error, "config.php names an object store, so the files are not in the data "
                           "folder; use --from-release, which reads them from the store");
    survey->database = database_type(json_text(config, "dbtype"));
    if (!survey->database)
        return fail(error,
                    "config.php has the dbtype \"%.40s\"; convert the database to PostgreSQL with "
                    "occ db:convert-type",
                    json_text(config, "dbtype"));
    survey->version = text_copy(arena, version, (size_t)(strrchr(version, '.') - version));
    survey->identity = digest_text(arena, json_text(config, "instanceid"));
    return true;
}

/* A copy that was cut short would give a Nextcloud that lists files, and cannot open them. */
static bool check_folders(const struct dump_facts *dump, const char *own, json_object *folders,
                          struct error *error)
{
    const char *lacking =
        json_member(dump->app_data, own) && !json_member(folders, own) ? own : NULL;

    json_each_member (home, dump->homes)
        if (json_member(dump->filled, text_or(json_text(home.value, ""), "")) &&
            !json_member(folders, home.key))
            lacking = home.key;
    return !lacking || fail(error,
                            "the data folder lacks the folder %.100s, in which the database has "
                            "files; give this Nextcloud's whole data folder, or create that folder "
                            "if they are lost",
                            lacking);
}

bool survey_check_match(json_object *config, const struct survey *survey,
                        const struct dump_facts *dump, json_object *folders, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *prefix = text_or(json_text(config, "dbtableprefix"), "oc_");
    const char *own = text_format(arena, "appdata_%s", json_text(config, "instanceid"));

    if (!text_equal(dump->type, survey->database))
        return fail(error,
                    "config.php is for %s, but the dump is of %s; give two that belong together",
                    survey->database, dump->type);
    if (!json_member(dump->tables, text_format(arena, "%sappconfig", prefix)))
        return fail(error,
                    "the dump has no table %.40sappconfig; dump the database that config.php names",
                    prefix);
    if (!json_count(dump->apps))
        return fail(error, "the dump has Nextcloud's tables without their rows; dump the data too");
    if (json_count(dump->app_data) && !json_member(dump->app_data, own))
        return fail(error,
                    "the dump is another Nextcloud's than config.php, since it has no %.60s; give "
                    "two that belong together",
                    own);
    /* A newer number says nothing: patch releases carry migrations of the next major version. */
    if (dump->migrated_to && dump->migrated_to < version_map_major(survey->version))
        return fail(error,
                    "config.php is of Nextcloud %s, but the dump is of Nextcloud %ld; finish the "
                    "upgrade, and dump the database again",
                    survey->version, dump->migrated_to);
    return check_folders(dump, own, folders, error);
}

struct survey survey_copy(struct arena *arena, const struct survey *survey)
{
    return (struct survey){
        .version = text_format(arena, "%s", survey->version),
        .database = text_format(arena, "%s", survey->database),
        .identity = text_format(arena, "%s", survey->identity),
        .bytes = survey->bytes,
        .database_bytes = survey->database_bytes,
        .apps = json_copy(arena, survey->apps),
        .with_code = json_copy(arena, survey->with_code),
    };
}
