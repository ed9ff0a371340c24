/* From spec.backups.data to a schedule and a repository's keys. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/model/backup/backup_settings.h"

#define DATA "{bucket: b, credentialsSecret: keys}"
#define PATH "bakery/files-0123456789ab"

static struct backup_settings settings_of(struct arena *arena, const char *data, const char *path)
{
    struct backup_sources sources = {
        json_build(arena, "{backups: {data: %p}}", tree_over(DATA, data)), path, "host/keys", "7"};

    return backup_settings_read(arena, json_build(arena, "{status: {desiredBackups: %p}}",
                                                  backup_settings_publish(arena, &sources)));
}

static json_object *secret_with(struct arena *arena, const char *values)
{
    json_object *data = json_build(arena, "{}");

    json_each_member (member,
                      tree_over("{accessKey: \"id\\n\", secretKey: key, password: hush}", values)) {
        const char *text = json_text(member.value, "");
        json_put(data, member.key,
                 text ? json_string(arena, base64_encode(arena, text, strlen(text))) : NULL);
    }
    return json_build(arena, "{data: %p}", data);
}

TEST(who_has_backups)
{
    static const struct {
        const char *assigned, *data;
        bool wanted;
    } rows[] = {
        {"true", DATA, true},
        {NULL, DATA, true},
        {NULL, "{bucket: b}", true},
        {"false", DATA, false},
        {"retained", DATA, false},
        {NULL, "{schedule: '@daily'}", false},
        {NULL, "{enabled: false, bucket: b}", false},
    };

    array_each (row, rows) {
        about(row->data);
        expect_number(backup_settings_are_wanted(
                          json_build(arena, "{metadata: {labels: {assigned: %s}}}", row->assigned),
                          json_build(arena, "{backups: {data: %p}}", tree(row->data))),
                      row->wanted);
    }
}

TEST(a_record_cannot_name_anothers_repository)
{
    static const struct example rows[] = {
        {NULL, "bakery/files-new"},
        {PATH, PATH},
        {"bakery/files-old-0123456789ab", "bakery/files-new"},
        {"bakery2/files-0123456789ab", "bakery/files-new"},
        {"bakery/../other/files-0123456789ab", "bakery/files-new"},
    };

    array_each (row, rows)
        expect_text(
            backup_settings_choose_path(arena, tree("{metadata: {namespace: bakery, name: files}}"),
                                        row->given, "new"),
            row->expected);
}

TEST(defaults_and_spellings)
{
    struct backup_settings plain = settings_of(arena, "{}", PATH);
    struct backup_settings own = settings_of(
        arena, "{endpoint: 's3.example.com:9000/', maxPause: 0, keep: {daily: 0}}", PATH);

    expect(plain.keep.last == 3 && plain.keep.daily == 7 && plain.keep.weekly == 4 &&
           plain.keep.monthly == 6);
    expect(plain.max_pause == 120 && !plain.endpoint && !plain.fault);
    expect(own.max_pause == 0 && own.keep.daily == 0 && own.keep.last == 3);
    expect_text(own.endpoint, "https://s3.example.com:9000");
    expect_text(settings_of(arena, "{endpoint: 'http://s3'}", PATH).endpoint, "http://s3");
    expect_number(settings_of(arena, "{maxPause: 500ms}", PATH).max_pause, 1);
    expect_text(settings_of(arena, "{schedule: '@hourly'}", PATH).digest, plain.digest);
    expect(!text_equal(own.digest, plain.digest));
    expect_mention(settings_of(arena, "{bucket: null}", PATH).fault,
                   "set spec.backups.data.bucket");
}

TEST(instances_that_share_a_schedule_start_spread_out)
{
    enum { DAY = 86400, HOUR = 3600, QUARTERS = 4 };
    int starts[QUARTERS] = {0};

    for (int i = 0; i < 200; i++) {
        struct backup_settings settings = settings_of(arena, "{}", text_format(arena, "a/b-%d", i));
        time_t next = 0, after_that = 0;
        expect(backup_settings_next(&settings, DAY / 2, &next, error) &&
               backup_settings_next(&settings, next, &after_that, error));
        expect(next >= DAY && next < DAY + HOUR && after_that == next + DAY);
        starts[next % HOUR * QUARTERS / HOUR]++;
    }
    array_each (count, starts)
        expect(*count > 25);
}

TEST(the_password_is_the_hmac_of_the_path_under_the_passphrase)
{
    /* RFC 4231, test case 2. */
    static const char *const sum =
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    static const char *const spellings[] = {"{password: Jefe}", "{password: \"Jefe\\n\"}",
                                            "{password: \"Jefe\\r\\n\"}"};
    struct backup_settings settings = settings_of(arena, "{}", "what do ya want for nothing?");
    struct repository repository;

    array_each (spelling, spellings) {
        about(*spelling);
        expect(backup_settings_unlock(arena, &settings, secret_with(arena, *spelling), &repository,
                                      error));
        expect_text(repository.password, sum);
        expect_text(repository.access_key, "id");
        expect(!repository.previous_password && !repository.certificate);
    }
    expect(backup_settings_unlock(arena, &settings,
                                  secret_with(arena, "{password: 'Jefe ', previousPassword: Jefe}"),
                                  &repository, error));
    expect(!text_equal(repository.password, sum));
    expect_text(repository.previous_password, sum);
}

TEST(a_bad_secret_is_named)
{
    struct backup_settings settings = settings_of(arena, "{}", PATH);
    struct repository repository;

    expect_text(outcome(backup_settings_unlock(arena, &settings, NULL, &repository, error), error),
                "SecretNotFound");
    expect_text(
        outcome(backup_settings_unlock(arena, &settings, secret_with(arena, "{password: null}"),
                                       &repository, error),
                error),
        "SecretKeyMissing");
    expect_mention(error->text, "host/keys: it has no key \"password\"");
    expect_text(
        outcome(backup_settings_unlock(arena, &settings, secret_with(arena, "{password: \"\\n\"}"),
                                       &repository, error),
                error),
        "SecretInvalid");
}
