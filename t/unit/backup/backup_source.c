/* A backup finds the data wherever the chart's values put it. */
#include "t/unit/harness.h"

#include "lib/model/backup/backup_source.h"

static const char *place(struct arena *arena, struct source_folder folder)
{
    return text_format(arena, "%s:%s", folder.volume, folder.sub_path);
}

TEST(folders)
{
    static const struct {
        const char *values, *config, *data, *volumes;
    } rows[] = {
        {"{}", "nextcloud-main:config", "nextcloud-main:data",
         "[{name: nextcloud-main, persistentVolumeClaim: {claimName: nc-nextcloud}}]"},
        {"{persistence: {existingClaim: mine, subPath: a}, nextcloud: {persistence: {subPath: b}}}",
         "nextcloud-main:b/config", "nextcloud-main:a/data",
         "[{name: nextcloud-main, persistentVolumeClaim: {claimName: mine}}]"},
        {"{persistence: {hostPath: /srv, existingClaim: mine, subPath: ''}}",
         "nextcloud-main:config", "nextcloud-main:data",
         "[{name: nextcloud-main, hostPath: {path: /srv, type: Directory}}]"},
        {"{persistence: {subPath: a, nextcloudData: {enabled: true, subPath: c}}}",
         "nextcloud-main:config", "nextcloud-data:c/data",
         "[{name: nextcloud-main, persistentVolumeClaim: {claimName: nc-nextcloud}},"
         " {name: nextcloud-data, persistentVolumeClaim: {claimName: nc-nextcloud-data}}]"},
    };

    array_each (row, rows) {
        struct backup_source source = backup_source_read(arena, "nc", tree(row->values));
        about(row->values);
        expect_text(place(arena, source.config), row->config);
        expect_text(place(arena, source.data), row->data);
        expect_json(source.volumes, row->volumes);
    }
}

#define EXTERNAL(fields) "{internalDatabase: {enabled: false}, externalDatabase: {" fields "}}"

TEST(databases)
{
    static const struct {
        const char *values, *database, *file, *secret;
        bool is_managed;
    } rows[] = {
        {"{}", "sqlite", "nextcloud.db"},
        {"{internalDatabase: {name: cloud}}", "sqlite", "cloud.db"},
        {EXTERNAL("type: postgresql, existingSecret: {secretName: nc-postgresql}"), "postgresql",
         NULL, "nc-postgresql", true},
        {EXTERNAL("type: mysql, existingSecret: {secretName: nc-copy-database}"), "mysql", NULL,
         "nc-copy-database"},
        {EXTERNAL("type: postgresql, existingSecret: {secretName: theirs}"), "postgresql"},
        {EXTERNAL("host: db"), "mysql"},
        {"{internalDatabase: {enabled: false}, postgresql: {enabled: true}}", "postgresql"},
    };

    array_each (row, rows) {
        struct backup_source source = backup_source_read(arena, "nc", tree(row->values));
        about(row->values);
        expect_text(source.database, row->database);
        expect_text(source.sqlite_file, row->file);
        expect_text(source.login_secret, row->secret);
        expect_number(source.is_managed, row->is_managed);
    }
}

TEST(owners)
{
    static const struct example rows[] = {
        {"{}", "33:33 33"},
        {"{nextcloud: {securityContext: {runAsUser: 0}}}", "33:33 33"},
        {"{nginx: {enabled: true}, image: {tag: 33-fpm}}", "33:33 82"},
        {"{nginx: {enabled: true}, image: {tag: 33-fpm-alpine}}", "82:82 82"},
        {"{securityContext: {runAsUser: 5, runAsGroup: 6, fsGroup: 7}}", "5:6 33"},
        {"{nextcloud: {securityContext: {runAsUser: 4}, podSecurityContext: {runAsUser: 5}}}",
         "4:33 none"},
    };

    array_each (row, rows) {
        struct backup_source source = backup_source_read(arena, "nc", tree(row->given));
        about(row->given);
        expect_text(text_format(arena, "%ld:%ld %s", source.user, source.group,
                                text_or(json_spelling(source.fs_group, ""), "none")),
                    row->expected);
    }
}

TEST(a_redis_password_in_the_values_stays_out_of_the_job)
{
    struct backup_source source = backup_source_read(
        arena, "nc",
        tree("{nextcloud: {extraEnv: [{name: REDIS_HOST, valueFrom: {secretKeyRef: {name: r}}},"
             " {name: REDIS_HOST_PASSWORD, value: plain}]}}"));

    expect_text(source.redis, "external");
    expect_json(source.redis_variables,
                "[{name: REDIS_HOST, valueFrom: {secretKeyRef: {name: r}}}]");
}
