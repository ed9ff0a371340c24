/* Which settings to set and to delete. */
#include "lib/model/instance/occ_steps/settings.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/kube/object.h"
#include "lib/kube/secret.h"
#include "lib/model/instance/servers/server_login.h"

#define APP_CACHE "cache_app_config"

json_object *settings_defaults(struct arena *arena)
{
    /* Nextcloud's own skeleton costs each account 20 MB, and its first login five seconds. */
    return json_build(arena, "{skeletondirectory: %s}", "");
}

json_object *settings_for_mail(struct arena *arena, json_object *secret)
{
    const char *login = secret_value(arena, secret, "smtpName");
    const char *security = secret_value(arena, secret, "smtpSecure");
    const char *given_port = secret_value(arena, secret, "smtpPort"), *unused;
    const char *host =
        server_login_split(arena, secret_value(arena, secret, "smtpHost"), &given_port);
    const char *domain = server_login_split(arena, secret_value(arena, secret, "domain"), &unused);
    long port;

    if (!text_to_integer(given_port, &port))
        port = text_equal(security, "ssl") ? 465 : security ? 587 : 25;
    return json_build(
        arena,
        "{mail_smtpmode: 'smtp', mail_from_address: %s, mail_domain: %s,"
        " mail_smtphost: %s, mail_smtpport: %ld, mail_smtpsecure: %s, mail_smtpauth: %p,"
        " mail_smtpauthtype: %s, mail_smtpname: %s, mail_smtppassword: %s}",
        secret_value(arena, secret, "fromAddress"), domain, host, port, security,
        json_boolean(arena, login), secret_value(arena, secret, "smtpAuthType"), login,
        secret_value(arena, secret, "smtpPassword"));
}

static json_object *keys_of(struct arena *arena, json_object *settings, int depth)
{
    json_object *keys = json_build(arena, "{}");

    json_each_member (member, settings)
        json_put(keys, member.key,
                 depth > 1 ? keys_of(arena, member.value, depth - 1) : json_boolean(arena, true));
    return keys;
}

static void unset_dropped(json_object *settings, json_object *keys_before, json_object *keys_now)
{
    json_each_member (key, keys_before)
        if (!json_member(keys_now, key.key))
            json_put_null(settings, key.key);
}

/* The aliases come as trusted_domains, which a spec's own settings cannot name. */
static void add_host(struct arena *arena, json_object *system, const char *url)
{
    const char *host = url ? strstr(url, "://") + strlen("://") : NULL;
    json_object *trusted = json_build(arena, "['localhost', %s]", host);

    /* Without a host, only a name within the cluster is open. */
    json_each (name, json_at(system, "trusted_domains"))
        if (host || text_matches(json_text(name, ""), "\\.svc\\.cluster\\.local$"))
            json_append(trusted, name);
    json_put(system, "trusted_domains", trusted);
    json_put(system, "overwrite.cli.url", json_string(arena, text_or(url, "http://localhost")));
    if (text_starts_with(url, "https:"))
        json_put(system, "overwriteprotocol", json_string(arena, "https"));
    else
        json_put_null(system, "overwriteprotocol");
}

/* php-fpm runs no prelude, and would have a spare's settings in its cache for 3 s after Ready. */
static void add_app_cache(struct arena *arena, json_object *system, bool is_spare)
{
    if (is_spare)
        json_put(system, APP_CACHE, json_boolean(arena, false));
    else if (!json_member(system, APP_CACHE))
        json_put_null(system, APP_CACHE);
}

static json_object *managed_keys(struct arena *arena, const struct settings_facts *facts)
{
    json_object *system = keys_of(arena, json_at(facts->wanted, "system"), 1);

    /* Every write copies these from the environment into config.php, where they would stay. */
    if (facts->has_redis)
        system = json_merge(
            arena, system,
            json_build(arena, "{redis: true, memcache.distributed: true, memcache.locking: true}"));
    return json_build(arena, "{system: %p, apps: %p}", system,
                      keys_of(arena, json_at(facts->wanted, "apps"), 2));
}

struct settings_change settings_diff(struct arena *arena, const struct settings_facts *facts)
{
    json_object *system = json_merge(arena, NULL, json_at(facts->wanted, "system"));
    json_object *apps = json_merge(arena, NULL, json_at(facts->wanted, "apps"));
    json_object *now = managed_keys(arena, facts);
    json_object *ever = json_merge(arena, facts->keys_before, now);

    unset_dropped(system, json_at(ever, "system"), json_at(now, "system"));
    json_each_member (app, json_at(ever, "apps")) {
        json_put(apps, app.key, json_merge(arena, NULL, json_member(apps, app.key)));
        unset_dropped(json_member(apps, app.key), app.value,
                      json_member(json_at(now, "apps"), app.key));
    }
    add_app_cache(arena, system, facts->is_spare);
    add_host(arena, system, facts->url);
    return (struct settings_change){system, apps, ever, now};
}
