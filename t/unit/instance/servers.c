/* How an external server is named, and how pods are told to reach it. */
#include "t/unit/harness.h"

#include "lib/model/backup/backup_source.h"
#include "lib/model/instance/servers/server_login.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/values.h"

#define OWN "/operator-database/ca.crt"
#define PUBLIC "/etc/ssl/certs/ca-certificates.crt"

static json_object *values_for(struct arena *arena, const char *type, const char *logins)
{
    struct error error;
    json_object *spec = json_build(
        arena, "{database: {type: %s, credentialsSecret: 'd'}, redis: {credentialsSecret: 'r'}}",
        type);
    struct values_input input = {.instance = {"ns", "nc"},
                                 .effective = spec_resolve(arena, spec, NULL, &error),
                                 .pinned = &(struct pinned_version){"33.0.2", "nextcloud"},
                                 .logins = tree(logins)};

    return values_build(arena, &input);
}

static json_object *variable(json_object *values, const char *name)
{
    return json_find(json_at(values, "nextcloud.extraEnv"), "name", name);
}

TEST(only_a_bare_name_gets_its_secrets_namespace)
{
    static const struct example rows[] = {
        {"db-rw", "db-rw.shop.svc"}, {"db.other", "db.other"}, {"localhost", "localhost"},
        {"10.0.0.1", "10.0.0.1"},    {"[::1]", "[::1]"},
    };

    array_each (row, rows) {
        json_object *login = json_build(arena, "{host: %s, port: '6432'}", row->given);
        about(row->given);
        expect(server_login_for_database(arena, NULL, login, error));
        server_login_qualify(arena, login, "shop");
        /* The copy is read again once the Secret is out of reach. */
        json_object *copy = json_pick(arena, login, TEXTS("host", "port"));
        expect(server_login_for_database(arena, NULL, copy, error));
        expect_text(json_text(copy, "address"), text_format(arena, "%s:6432", row->expected));
        expect(json_equal(copy, login));
    }
}

TEST(what_the_install_would_garble_is_refused_before_it)
{
    static const struct example rows[] = {
        {"{database: {serverHost: '[2001:db8::1]'}}", "IPv6"},
        {"{database: {password: -x}}", "dash"},
        {"{database: {name: '*'}}", "superuser"},
        {"{mail: {domain: 'example.com:587'}}", "\"domain\""},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(outcome(server_login_check_for_install(tree(row->given), error), error),
                    "SecretInvalid");
        expect_mention(error->text, row->expected);
    }
    expect(server_login_check_for_install(
        tree("{database: {serverHost: db, name: a, password: x-}, mail: {domain: a.example}}"),
        error));
}

TEST(nextcloud_and_its_backups_trust_the_same_authority)
{
    static const struct example rows[] = {
        {"{database: {}}", NULL},
        {"{database: {sslmode: require}}", NULL},
        {"{database: {sslmode: prefer, ca.crt: x}}", NULL},
        {"{database: {sslmode: require, ca.crt: x}}", OWN},
        {"{database: {sslmode: verify-full, ca.crt: x}}", OWN},
        {"{database: {sslmode: verify-full}}", PUBLIC},
    };

    array_each (row, rows) {
        json_object *values = values_for(arena, "postgresql", row->given);
        struct backup_source source = backup_source_read(arena, "nc", values);
        about(row->given);
        expect_text(json_text(variable(values, "PGSSLROOTCERT"), "value"), row->expected);
        expect_text(json_text(json_find(source.tls_variables, "name", "DB_SSLROOTCERT"), "value"),
                    row->expected);
        expect_number(json_count(source.authorities), text_equal(row->expected, OWN));
        expect(variable(values, "PGSSLCERT"));
    }
}

TEST(mysql_gets_its_options_before_anything_connects)
{
    json_object *values = values_for(arena, "mysql", "{database: {}}");

    expect_mention(json_text(values, "nextcloud.hooks.before-starting"),
                   "#!/bin/sh\nphp /operator/mysql-tls.php || exit\n");
    expect_mention(json_text(values, "nextcloud.hooks.pre-installation"), "--create");
    expect(!variable(values, "PGSSLCERT"));
}

TEST(redis_gets_a_user_and_tls_by_reference)
{
    json_object *values =
        values_for(arena, "mysql",
                   "{redis: {user: hunter2, tlsHost: hunter2, phpSettings: hunter2, ca.crt: x}}");

    expect_fields(variable(values, "REDIS_HOST"), "{valueFrom: {secretKeyRef: {key: tlsHost}}}");
    expect_fields(variable(values, "REDIS_HOST_USER"),
                  "{valueFrom: {secretKeyRef: {name: nc-copy-redis, key: user}}}");
    expect(json_find(json_at(values, "nextcloud.extraVolumeMounts"), "name", "redis-tls"));
    expect_number(json_count(backup_source_read(arena, "nc", values).authorities), 1);
    expect_no_mention(json_print(arena, values), "hunter2");
    expect(json_equal(values_for(arena, "mysql", "{redis: {}}"), values_for(arena, "mysql", "{}")));
}
