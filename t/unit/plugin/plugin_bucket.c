/* How the plugin reads a bucket's keys, and the answers of rclone and restic. */
#include "t/unit/harness.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/pods/restic_answer.h"
#include "lib/base/base64.h"
#include "lib/model/backup/recovery_kit.h"

#define PATH "bakery/files-0123456789ab"

static json_object *secret_with(struct arena *arena, const char *values)
{
    json_object *secret = tree("{metadata: {namespace: op, name: keys}, data: {}}");

    json_each_member (each, tree(values)) {
        const char *value = json_text(each.value, "");
        json_put(json_at(secret, "data"), each.key,
                 json_string(arena, base64_encode(arena, value, strlen(value))));
    }
    return secret;
}

TEST(keys_are_read_as_people_save_them)
{
    struct bucket bucket;

    expect(bucket_read(
        arena, tree("{bucket: b, endpoint: 's3.example.com/', region: ''}"),
        secret_with(arena,
                    "{accessKey: \" a\\n\", secretKey: \"s\\r\\n\", password: \" p \\r\\n\"}"),
        &bucket, error));
    expect_text(bucket.endpoint, "https://s3.example.com");
    expect_text(bucket.access_key, "a");
    expect_text(bucket.secret_key, "s");
    expect_text(bucket.passphrase, " p ");
    expect(!bucket.region && !bucket.previous_passphrase && !bucket.certificate);
}

TEST(a_key_that_is_missing_or_has_two_lines_is_named)
{
    static const struct example rows[] = {
        {"{secretKey: s}", "the Secret op/keys: it has no key \"accessKey\""},
        {"{accessKey: a, secretKey: \"s\\nt\"}", "its key \"secretKey\" cannot be used"},
    };
    struct bucket bucket;

    array_each (row, rows) {
        expect(!bucket_read(arena, tree("{bucket: b}"), secret_with(arena, row->given), &bucket,
                            error));
        expect_mention(error->text, row->expected);
    }
}

TEST(only_a_repositorys_path_names_an_owner)
{
    static const struct example rows[] = {
        {PATH, "bakery/files"},
        {"bakery/files-2-0123456789ab", "bakery/files-2"},
        {"bakery/files", "none"},
        {"bakery/files-0123456789a", "none"},
        {"files-0123456789ab", "none"},
        {"bakery/two words-0123456789ab", "none"},
        {"../files-0123456789ab", "none"},
        {PATH "/data", "none"},
    };

    array_each (row, rows) {
        struct address owner = bucket_repository_owner(arena, row->given);
        about(row->given);
        expect_text(text_or(key_join(arena, owner.namespace, owner.name), "none"), row->expected);
    }
}

TEST(a_servers_complaint_gets_its_cure)
{
    static const struct example rows[] = {
        {"rclone: NOTICE: Failed to lsf with 2 errors: last error was: directory not found",
         "does not exist (directory not found)"},
        {"rclone: StatusCode: 403, RequestID: 1, HostID: , api error SignatureDoesNotMatch: no",
         "refuses the keys (SignatureDoesNotMatch: no)"},
        {"request send failed, Get: tls: failed to verify certificate: x509: unknown", "ca.crt"},
        {"request send failed, Get: http: server gave HTTP response to HTTPS client", "http://"},
        {"request send failed, Get: dial tcp: connection refused", "cannot be reached"},
        {"something new", "has failed (something new)"},
    };

    array_each (row, rows) {
        expect(!bucket_explain(&(struct bucket){"b"}, row->given, error));
        expect_mention(error->text, row->expected);
    }
}

TEST(a_repository_that_cannot_be_read_is_not_an_empty_one)
{
    static const struct example rows[] = {
        {"{status: 12}", "previousPassword"},
        {"{status: 137}", "out of time"},
        {"{status: 1, errors: 'Ignoring abc'}", "(Ignoring abc)"},
        {"{}", "restic has failed"},
    };
    const struct bucket bucket = {"b"};

    array_each (row, rows)
        expect_mention(
            json_text(restic_answer_snapshots(arena, &bucket, tree(row->given)), "error"),
            row->expected);
    expect(!restic_answer_snapshots(arena, &bucket, tree("{status: 10}")));
    expect_json(restic_answer_snapshots(arena, &bucket, tree("{status: 0, found: []}")),
                "{snapshots: []}");
}

TEST(a_kit_opens_with_either_passphrase_and_only_at_its_own_path)
{
    static const struct {
        const char *passphrase, *path, *expected;
    } rows[] = {
        {"new", PATH, "{\"kit\":{\"format\":1}}"},
        {"old", PATH, "{\"kit\":{\"format\":1}}"},
        {"other", PATH, "not sealed with this passphrase"},
        {"new", "garage/files-0123456789ab", "not sealed with this passphrase"},
    };
    const struct bucket bucket = {.passphrase = "new", .previous_passphrase = "old"};

    array_each (row, rows) {
        const char *sealed = recovery_kit_seal(arena, tree("{format: 1}"),
                                               recovery_kit_key(arena, row->passphrase, row->path));
        json_object *answer = json_build(arena, "{path: %s, status: 0, found: %s}", PATH,
                                         text_format(arena, "%s\n", sealed));
        expect_mention(json_print(arena, restic_answer_kit(arena, &bucket, answer)), row->expected);
    }
    expect_mention(
        json_text(restic_answer_kit(
                      arena, &bucket,
                      tree("{path: " PATH ", status: 1, errors: 'path not found in snapshot'}")),
                  "error"),
        "restoreFrom.repository: " PATH);
}
