/* From the keys of a Secret to a server's address and the way to reach it. */
#include "lib/model/instance/servers/server_login.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/api/names.h"

/* Stores whose endpoint is s3.REGION.DOMAIN. Nextcloud would sign for eu-west-1. */
#define REGIONAL_ENDPOINT                                                               \
    "^s3\\.[-a-z0-9]+\\.(amazonaws\\.com|wasabisys\\.com|backblazeb2\\.com|scw\\.cloud" \
    "|io\\.cloud\\.ovh\\.net)$"

static void put_text(struct arena *arena, json_object *login, const char *key, const char *text)
{
    json_put(login, key, json_string(arena, text));
}

const char *server_login_split(struct arena *arena, const char *host, const char **port)
{
    const char *colon = host ? strrchr(host, ':') : NULL;

    if (!colon || strchr(colon, ']'))
        return host;
    *port = colon + 1;
    return text_copy(arena, host, (size_t)(colon - host));
}

static void locate(struct arena *arena, json_object *login, const char *host,
                   const char *usual_port)
{
    const char *port = text_or(json_text(login, "port"), usual_port);
    const char *name = server_login_split(arena, text_lower(arena, host), &port);
    const char *address = text_format(arena, "%s:%s", name, port);

    put_text(arena, login, "serverHost", name);
    put_text(arena, login, "serverPort", port);
    put_text(arena, login, "address", address);
}

/* In PostgreSQL's words, also where it is given in MySQL's. */
static const char *tls_mode(struct arena *arena, const char *given)
{
    static const struct {
        const char *mode, *for_mysql;
    } modes[] = {
        {"disable", "disabled"},    {"allow"},
        {"prefer", "preferred"},    {"require", "required"},
        {"verify-ca", "verify_ca"}, {"verify-full", "verify_identity"},
    };
    const char *word = text_lower(arena, given);

    array_each (row, modes)
        if (text_equal(word, row->mode) || text_equal(word, row->for_mysql))
            return row->mode;
    return NULL;
}

bool server_login_for_database(struct arena *arena, json_object *effective, json_object *login,
                               struct error *error)
{
    bool is_mysql = text_equal(json_text(effective, "database.type"), "mysql");
    const char *given = json_text(login, "sslmode");

    if (given && !tls_mode(arena, given))
        return refuse(
            error, REASON_SECRET_INVALID,
            "its key \"sslmode\" cannot be used; make it disable, allow, prefer, require, "
            "verify-ca or verify-full");
    if (given || json_member(login, KEY_AUTHORITY))
        put_text(arena, login, "sslmode", given ? tls_mode(arena, given) : "verify-full");
    locate(arena, login, json_text(login, "host"), is_mysql ? "3306" : "5432");
    return true;
}

/* The image writes tcp:// for sessions whatever the host is, so a later file overrides that. */
static const char *php_settings_for_redis(struct arena *arena, json_object *login)
{
    const char *user = json_text(login, "user"), *password = json_text(login, "password");
    const char *query = user       ? text_format(arena, "?auth[]=%s&auth[]=%s", user, password)
                        : password ? text_format(arena, "?auth=%s", password)
                                   : "";

    return text_format(
        arena, "session.save_path = \"tls://%s%s\"\n%s", json_text(login, "address"), query,
        json_member(login, KEY_AUTHORITY) ? "openssl.cafile = /" VOLUME_REDIS "/" KEY_AUTHORITY "\n"
                                            "openssl.capath = /etc/ssl/certs\n"
                                          : "");
}

bool server_login_for_redis(struct arena *arena, json_object *effective, json_object *login,
                            struct error *error)
{
    const char *tls = json_text(login, "tls");

    if (json_at(login, "user") && !json_at(login, "password"))
        return refuse(error, REASON_SECRET_KEY_MISSING,
                      "it has a user and no key \"password\"; add it");
    locate(arena, login, json_text(login, "host"), "6379");
    if (tls ? text_equal(tls, "true") : json_member(login, KEY_AUTHORITY) != NULL) {
        put_text(arena, login, "tlsHost",
                 text_format(arena, "tls://%s", json_text(login, "serverHost")));
        put_text(arena, login, "phpSettings", php_settings_for_redis(arena, login));
    }
    return true;
}

bool server_login_for_bucket(struct arena *arena, json_object *effective, json_object *login,
                             struct error *error)
{
    const char *endpoint = json_text(login, "endpoint");

    if (!endpoint)
        return true;
    bool plain = text_starts_with(endpoint, "http://");
    const char *host = strstr(endpoint, "://") ? strstr(endpoint, "://") + 3 : endpoint;
    locate(arena, login, text_copy(arena, host, strcspn(host, "/")), plain ? "80" : "443");
    put_text(arena, login, "useSsl", plain ? "false" : "true");
    put_text(arena, login, "usePathStyle", text_or(json_text(login, "pathStyle"), "true"));

    const char *name = json_text(login, "serverHost");
    if (!json_at(login, "region") && text_matches(name, REGIONAL_ENDPOINT) &&
        !text_starts_with(name, "s3.dualstack.")) {
        const char *region = name + strlen("s3.");
        put_text(arena, login, "region", text_copy(arena, region, strcspn(region, ".")));
    }
    return true;
}

void server_login_qualify(struct arena *arena, json_object *login, const char *namespace)
{
    const char *name = json_text(login, "serverHost");

    /* A proxy in a sidecar is at localhost. */
    if (strpbrk(name, ".:") || text_equal(name, "localhost"))
        return;
    const char *host =
        text_format(arena, "%s.%s.svc:%s", name, namespace, json_text(login, "serverPort"));
    put_text(arena, login, "host", host);
    locate(arena, login, host, NULL);
}

bool server_login_check_for_install(json_object *logins, struct error *error)
{
    static const struct {
        const char *path, *pattern, *refusal;
    } rules[] = {
        {"database.password", "^-",
         "the password in spec.database.credentialsSecret starts with a dash, which Nextcloud's "
         "install takes for an option; use another"},
        {"database.serverHost", ":",
         "the key \"host\" in spec.database.credentialsSecret is an IPv6 address, which "
         "Nextcloud's install cuts at its first colon; give a DNS name"},
        {"database.name", "^\\*$",
         "spec.database.credentialsSecret names the database *, as CloudNativePG's Secret of the "
         "superuser does; use the Secret CLUSTER-app"},
        {"mail.domain", ":[0-9]+$",
         "the key \"domain\" in spec.mail.credentialsSecret has a port; make it the part after "
         "the @"},
    };

    array_each (rule, rules)
        if (text_matches(json_text(logins, rule->path), rule->pattern))
            return refuse(error, REASON_SECRET_INVALID, "%s", rule->refusal);
    return true;
}
