/* When a look before the first install is due, and that only its own pod's clear answer counts. */
#include "t/unit/harness.h"

#include "lib/model/api/kind.h"
#include "lib/model/instance/parts/empty_check.h"
#include "lib/model/instance/placement.h"

#define POD(job, message)                                                          \
    "{metadata: {labels: {batch.kubernetes.io/controller-uid: " job "}}, status: " \
    "{containerStatuses: [{name: check, state: {terminated: {message: '" message "'}}}]}}"
#define OUR_PREFIX "s3:80/files/ns/nc/"

static struct empty_check_facts facts_with(struct arena *arena, struct record *record)
{
    return (struct empty_check_facts){
        .instance = tree("{metadata: {name: nc, namespace: ns}}"),
        .effective = tree("{database: {type: mysql}}"),
        .credentials =
            tree("{s3: {address: 's3:80', bucket: files},"
                 " database: {serverHost: db, serverPort: '1', address: 'db:1', name: cloud}}"),
        .values = tree("{image: {repository: library/nextcloud, tag: '33', pullSecrets: [pull]},"
                       " nodeSelector: {a: b}, podLabels: {k8s.bnerd.com/instance: nc}}"),
        .rclone_image = "example.com/rclone:1",
        .record = record,
    };
}

TEST(when_the_bucket_is_looked_into)
{
    static const struct {
        const char *about;
        struct record record;
        bool due, installed, suspended, without_s3, bucket_is_corrected;
    } rows[] = {
        {"a new instance", .due = true},
        {"one without S3", .without_s3 = true},
        {"a suspended one", .suspended = true},
        {"one that was suspended so far", {.released = {.digest = "a", .podless = true}}, true},
        {"an installed one", {.empty_prefix = "another"}, .installed = true},
        {"an install that is tried again", {.empty_prefix = OUR_PREFIX, .released.digest = "a"}},
        {"that in another bucket", {.empty_prefix = "another", .released.digest = "a"}, true},
        {"an earlier operator's install", {.released.digest = "a"}},
        {"that in another bucket", {.released.digest = "a"}, true, .bucket_is_corrected = true},
    };

    array_each (row, rows) {
        struct record record = row->record;
        struct empty_check_facts facts = facts_with(arena, &record);
        about(row->about);
        facts.installed = row->installed;
        facts.effective = tree(row->suspended ? "{replicas: 0}" : "{}");
        facts.credentials = row->without_s3 ? NULL : facts.credentials;
        record.placement = json_build(arena, "{%s: %s}", PLACE_BUCKET, "s3:80/files");
        empty_check_follow_placement(&record, row->bucket_is_corrected ? NULL : record.placement);
        expect_number(empty_check_is_due(arena, EMPTY_CHECK_BUCKET, &facts), row->due);
    }
}

TEST(a_note_settles_its_own_look_only)
{
    struct record record = {0};
    struct empty_check_facts facts = facts_with(arena, &record);

    empty_check_note(arena, EMPTY_CHECK_DATABASE, &facts);
    expect_text(record.empty_database, "db.ns:1/cloud");
    expect(!empty_check_is_due(arena, EMPTY_CHECK_DATABASE, &facts));
    expect(empty_check_is_due(arena, EMPTY_CHECK_BUCKET, &facts));
    empty_check_note(arena, EMPTY_CHECK_BUCKET, &facts);
    expect_text(record.empty_prefix, OUR_PREFIX);
}

TEST(findings)
{
    static const char failed[] = "{status: {conditions: [{type: Failed, status: 'True'}]}}";
    static const struct {
        const char *job, *pod;
        struct errand_finding finding;
    } rows[] = {
        {"{}", NULL, {FOUND_NOTHING_YET}},
        {"{}", POD("earlier", "{\"found\": 0}"), {FOUND_NOTHING_YET}},
        {"{}", POD("j", "{\"found\": 0}"), {FOUND_EMPTY}},
        {"{}", POD("j", "{\"found\": 3}"), {FOUND_USED}},
        {"{}", POD("j", "{\"error\": \"refused\"}"), {FOUND_UNREACHABLE, "refused"}},
        {"{}", POD("j", "php: not found"), {FOUND_UNREACHABLE, "php: not found"}},
        {failed, NULL, {FOUND_UNREACHABLE, "its pod gave no answer"}},
    };

    array_each (row, rows) {
        json_object *job =
            kind_compact(arena, KIND_JOB, tree_over("{metadata: {uid: j}}", row->job));
        struct errand_finding finding =
            errand_finding(arena, job, json_build(arena, "[%p]", tree(row->pod)));
        about(text_format(arena, "row %td", row - rows));
        expect_number(finding.what, row->finding.what);
        if (row->finding.cause)
            expect_text(finding.cause, row->finding.cause);
    }
}

TEST(each_runs_where_nextcloud_would)
{
    static const struct {
        enum empty_check check;
        const char *component, *image, *argument;
    } rows[] = {
        {EMPTY_CHECK_DATABASE, "database-check", "docker.io/library/nextcloud:33", "mysql"},
        {EMPTY_CHECK_BUCKET, "bucket-check", "example.com/rclone:1", "ns/nc/"},
    };
    struct record record = {0};
    struct empty_check_facts facts = facts_with(arena, &record);

    array_each (row, rows) {
        json_object *pod = json_at(empty_check_job(arena, row->check, &facts), "spec.template");
        json_object *container = json_element(json_at(pod, "spec.containers"), 0);
        json_object *command = json_at(container, "command");
        about(row->component);
        expect_fields(pod, "{metadata: {labels: {k8s.bnerd.com/instance: nc}},"
                           " spec: {nodeSelector: {a: b}, imagePullSecrets: [{name: pull}]}}");
        expect_text(object_label(pod, "app.kubernetes.io/component"), row->component);
        expect_text(json_text(container, "image"), row->image);
        expect_text(json_text(json_element(command, 4), ""), row->argument);
        expect_no_mention(json_text(json_element(command, 2), ""), "$(");
        expect_no_mention(json_text(json_element(command, 2), ""), "$$");
    }
}
