/* The spec that an import makes, and the data that it refuses. */
#include "t/unit/harness.h"

#include "contrib/kubectl-nextcloud/import/fit.h"
#include "contrib/kubectl-nextcloud/import/supply.h"

#define USUAL                                                                  \
    "{spec: {}, version: 33.0.2, database: postgresql, gib: 1, apps: {files: " \
    "true}, code: {}}"

static json_object *fitted(struct arena *arena, const char *change, struct error *error)
{
    json_object *given = tree_over(USUAL, change), *spec = json_at(given, "spec");
    const struct survey survey = {.version = json_text(given, "version"),
                                  .database = json_text(given, "database"),
                                  .bytes = json_integer(given, "gib", 0) << 30,
                                  .database_bytes = json_integer(given, "dumpGib", 0) << 30,
                                  .apps = json_at(given, "apps"),
                                  .with_code = json_at(given, "code")};
    const struct fit_layers layers = {json_at(given, "template"), NULL, json_at(given, "map")};

    about(change);
    return fit_spec(arena, spec, &survey, &layers, error) ? spec : NULL;
}

TEST(an_import_sets_what_its_data_needs_and_no_more)
{
    static const struct example rows[] = {
        {"{gib: 79}", "{persistence: {size: 100Gi}}"},
        {"{gib: 79, template: {persistence: {size: 1Ti}}}", "{persistence: null}"},
        {"{gib: 79, spec: {persistence: {size: 81Gi}}}", "{persistence: {size: 81Gi}}"},
        {"{dumpGib: 5}", "{database: {postgres: {storage: {size: 20Gi}}}}"},
        {"{database: sqlite}", "{database: {type: sqlite, managed: null}}"},
        {"{template: {profile: development}}", "{database: {type: postgresql, managed: true}}"},
        {"{database: mysql, spec: {database: {credentialsSecret: d}}}",
         "{database: {type: mysql}}"},
        {"{template: {s3: {credentialsSecret: s}}}", "{s3: {enabled: false}}"},
        {"{version: 32.0.5}", "{version: null}"},
        {"{version: 34.0.1}", "{version: '34'}"},
        {"{version: 34.0.99}", "{version: 34.0.99}"},
        {"{version: 35.0.0, map: {spec: {versions: {35.0.1: {}}}}}", "{version: '35'}"},
        {"{apps: {deck: true}}", "{apps: {custom: {deck: {}}}}"},
        {"{apps: {deck: false}, code: {deck: true}}", "{apps: null}"},
        {"{apps: {office: true}}", "{apps: {custom: {office: {}}}}"},
        {"{apps: {office: true}, version: 34.0.1}", "{apps: null}"},
    };

    expect_json(fitted(arena, "{}", error), "{restoreFrom: {import: {version: 33.0.2}},"
                                            " database: {type: postgresql, managed: true}}");
    array_each (row, rows)
        expect_fields(fitted(arena, row->given, error), row->expected);
}

TEST(data_that_does_not_fit_is_refused_with_the_cure)
{
    static const struct example rows[] = {
        {"{version: 99.0.0}", "99.0.0 is too new"},
        {"{version: 29.0.3}", "upgrade it to 32"},
        {"{spec: {version: '32'}}", "--version 32 is older"},
        {"{gib: 10, spec: {persistence: {size: 10Gi}}}", "--size 10Gi is too small"},
        {"{database: mysql}", "--database-secret"},
        {"{database: sqlite, spec: {database: {credentialsSecret: d}}}", "needs no server"},
        {"{apps: {deck: false}}", "deck is enabled for some groups"},
        {"{apps: {user_oidc: true}}", "--apps"},
        {"{apps: {a.b: true}}", "--apps"},
    };

    array_each (row, rows) {
        expect(!fitted(arena, row->given, error));
        expect_mention(error->text, row->expected);
    }
}

TEST(the_flags_must_name_one_source)
{
    static const struct example rows[] = {
        {"{}", "one of"},
        {"{from: a, from-release: b}", "one of"},
        {"{data: a}", "go together"},
        {"{from: a, config: b}", "go together"},
        {"{from-release: a, dump: b}", "leave out"},
        {"{from: '-'}", "no pipe"},
    };

    array_each (row, rows) {
        about(row->given);
        expect(!supply_check_flags(tree(row->given), error));
        expect_mention(error->text, row->expected);
    }
    expect(supply_check_flags(tree("{from: a, dump: b, apps: c}"), error));
}
