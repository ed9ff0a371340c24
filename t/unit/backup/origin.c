/* Where an instance's first data may come from, and what it must be like to take that. */
#include "t/unit/harness.h"

#include "lib/model/backup/origin.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/test_copy.h"
#include "lib/model/instance/values.h"
#include "t/unit/records.h"

#define NOTED "origin: {id: old, nextcloud: files, snapshot: latest}"

static json_object *instance_from(struct arena *arena, const char *origin)
{
    return json_build(arena, "{metadata: {namespace: 'a', name: 'files'}, spec: {restoreFrom: %p}}",
                      tree(origin));
}

TEST(only_an_instance_without_data_takes_an_origin)
{
    static const struct {
        const char *record, *wish, *outcome, *id;
    } rows[] = {
        {NULL, "{nextcloud: files}", "ok", "new"},
        {"{" NOTED "}", "{nextcloud: files}", "ok", "old"},
        {"{" NOTED "}", NULL, "ok", "old"},
        {"{" NOTED "}", "{nextcloud: files, testCopy: true}", "NameInUse", "old"},
        {"{}", "{nextcloud: files}", "NameInUse", NULL},
        {"{" NOTED ", restore: {stage: looking, snapshot: latest, first: true}}",
         "{nextcloud: other}", "ok", "new"},
        {"{" NOTED ", restore: {stage: looking, snapshot: latest, first: true, damaged: true}}",
         "{nextcloud: other}", "NameInUse", "old"},
    };

    array_each (row, rows) {
        struct record record = row->record ? record_with(arena, row->record) : (struct record){0};
        about(text_format(arena, "%s %s", text_or(row->record, ""), text_or(row->wish, "")));
        if (record.object)
            json_set(record.object, "metadata.uid", json_string(arena, "stored"));
        expect_text(
            outcome(origin_note(arena, &record, instance_from(arena, row->wish), "new", error),
                    error),
            row->outcome);
        expect_text(record.origin.id, row->id);
    }
}

TEST(an_instance_never_takes_the_prefix_of_its_namesake)
{
    static const struct example rows[] = {
        {"{repository: a/files-0123456789ab}", "a/files_new/"},
        {"{repository: a/other-0123456789ab}", "a/files/"},
        {"{nextcloud: other}", "a/files/"},
    };

    array_each (row, rows) {
        struct record record = {0};
        expect(origin_note(arena, &record, instance_from(arena, row->given), "new", error));
        expect_text(placement_object_prefix(arena, (struct address){"a", "files"}, &record.origin),
                    row->expected);
    }
}

TEST(a_repository_is_open_only_to_its_own_namespace)
{
    static const struct example rows[] = {
        {"a/files-0123456789ab", "ok"},
        {"ab/files-0123456789ab", "FieldNotAllowed"},
        {"a/../b/files-0123456789ab", "FieldNotAllowed"},
        {"a/..-0123456789ab", "FieldNotAllowed"},
        {"a/files-0123456789ab/objects", "FieldNotAllowed"},
        {"a", "FieldNotAllowed"},
    };

    array_each (row, rows) {
        struct origin origin = {.repository = row->given};
        about(row->given);
        expect_text(outcome(origin_check_repository(&origin, "a", error), error), row->expected);
    }
}

static json_object *values_of(struct arena *arena, json_object *effective, json_object *placement)
{
    return values_build(arena,
                        &(struct values_input){{"a", "copy"},
                                               effective,
                                               &(struct pinned_version){"33.0.2", "nextcloud:33"},
                                               placement});
}

TEST(a_snapshot_needs_its_kind_of_home)
{
    static const struct {
        const char *spec, *version;
        struct snapshot_contents contents;
        const char *outcome, *mention;
    } rows[] = {
        {"{}", "33.0.2", {"sqlite"}, "ok"},
        {"{}", "33.0.99", {NULL}, "ok"},
        {"{}", "90.0.0", {"sqlite"}, "VersionNotFound", "too new"},
        {"{version: 33}", "33.0.2", {"sqlite"}, "ok"},
        {"{version: 34}", "33.0.2", {"sqlite"}, "ok"},
        {"{version: stable}", "34.0.1", {"sqlite"}, "ok"},
        {"{version: 32}", "33.0.2", {"sqlite"}, "DowngradeRefused", "too new"},
        {"{}", "33.0.2", {"mysql"}, "SourceDoesNotFit", "type to mysql"},
        {"{}", "33.0.2", {"sqlite", true}, "SourceDoesNotFit", "in S3"},
        {"{s3: {credentialsSecret: s}}", "33.0.2", {"sqlite"}, "SourceDoesNotFit", "on a volume"},
        {"{persistence: {size: 1Gi}}", "33.0.2", {"sqlite", false, 1L << 30}, "ok"},
        {"{persistence: {size: 1Gi}}",
         "33.0.2",
         {"sqlite", false, 5L << 29},
         "SourceDoesNotFit",
         "more than 3Gi"},
        {"{persistence: {enabled: false}}", "33.0.2", {"sqlite"}, "SourceDoesNotFit", "a volume"},
        {"{helm: {values: {internalDatabase: {enabled: false}, mariadb: {enabled: true}}}}",
         "33.0.2",
         {"mysql"},
         "SourceDoesNotFit",
         "spec.helm.values"},
    };

    array_each (row, rows) {
        json_object *spec = tree_over("{profile: development}", row->spec);
        json_object *effective = spec_resolve(arena, spec, NULL, error);
        struct record record = {.placement = placement_decide(arena, effective, NULL, NULL, error),
                                .restore = {.version = row->version, .contents = row->contents}};
        struct origin_facts facts = {&record, effective,
                                     NULL,    values_of(arena, effective, record.placement),
                                     "copy",  json_spelling(spec, "version")};
        about(row->spec);
        expect_text(outcome(origin_check_fit(&facts, error), error), row->outcome);
        if (row->mention)
            expect_mention(error->text, row->mention);
        facts.config = tree("{nextcloud: {tenants: {minVersion: '999'}}}");
        expect_text(outcome(origin_check_fit(&facts, error), error), "FieldNotAllowed");
    }
}

TEST(no_spec_makes_a_test_copy_send)
{
    json_object *effective = spec_resolve(
        arena,
        tree(
            "{mail: {credentialsSecret: m}, apps: {mail: {}, deck: {}, custom: {x: {appId: "
            "files_external}}}, settings: {system: {mail_smtpmode: smtp, a: b}, apps: {core: "
            "{backgroundjobs_mode: cron, c: d}, mail: {enabled: 'yes'}}}, helm: {values: {cronjob: "
            "{enabled: true}, nextcloud: {extraEnv: [{name: NC_mail_smtpmode, value: smtp}]}}}}"),
        NULL, error);

    test_copy_restrain(arena, effective);
    expect_fields(
        effective,
        "{mail: {enabled: false}, apps: {mail: {enabled: false}, deck: {enabled: null},"
        " custom: {x: {enabled: false}}}, settings: {system: {mail_smtpmode: 'null', a: b},"
        " apps: {core: {backgroundjobs_mode: none, c: d}, mail: {enabled: null}}}}");
    json_object *values = values_of(arena, effective, NULL);
    json_object *variables = json_at(values, "nextcloud.extraEnv");
    expect(!json_flag(values, "cronjob.enabled", true));
    expect_json(json_element(variables, json_count(variables) - 1),
                "{name: NC_mail_smtpmode, value: 'null'}");
}
