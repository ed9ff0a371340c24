/* Settings, mail and the host, through config:import: many keys for one start of PHP. */
#include <string.h>

#include "lib/base/json_tree.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "workers/occ/configure/configure.h"
#include "workers/redact.h"

static bool import(struct occ *occ, const char *section, json_object *settings, bool *imported_r)
{
    struct arena *arena = occ->job->arena;
    const char *document = json_print(arena, json_build(arena, "{%s: %p}", section, settings));

    /* With no argument, it does not wait for input that comes late. */
    if (!occ_run_with_input(occ, document, TEXTS("config:import", "php://stdin")))
        return false;
    *imported_r = occ_said(occ, "Config successfully imported");
    return true;
}

/* A secret must stay out of the arguments. Once the typed key is gone, an import can set it. */
static bool replace_secret(struct occ *occ, const char *app, const char *key, json_object *value)
{
    json_object *setting = json_build(occ->job->arena, "{%s: {%s: %p}}", app, key, value);
    bool imported;

    return occ_run(occ, TEXTS("config:app:delete", "--", app, key)) &&
           import(occ, "apps", setting, &imported) &&
           (imported ||
            occ_complain(occ, REASON_SETTINGS_REJECTED, "cannot apply spec.apps.spreed"));
}

static bool set_one_by_one(struct occ *occ, json_object *apps)
{
    struct arena *arena = occ->job->arena;

    json_each_member (app, apps) {
        json_each_member (setting, app.value) {
            if (setting.value && apps_setting_is_secret(app.key, setting.key)) {
                if (!replace_secret(occ, app.key, setting.key, setting.value))
                    return false;
                continue;
            }
            const char *value =
                text_format(arena, "--value=%s", text_or(json_text(setting.value, ""), ""));
            if (!occ_run(occ, setting.value
                                  ? TEXTS("config:app:set", value, "--", app.key, setting.key)
                                  : TEXTS("config:app:delete", "--", app.key, setting.key)))
                return false;
            if (occ->exit_code != 0)
                return occ_complain(occ, REASON_SETTINGS_REJECTED,
                                    text_format(arena, "cannot apply spec.settings.apps.%s.%s",
                                                app.key, setting.key));
        }
    }
    return true;
}

/* An import fails on a key that its app has given a type, which config:app:set copes with. */
static bool apply_apps(struct occ *occ, json_object *apps)
{
    bool imported;
    return json_count(apps) == 0 ||
           (import(occ, "apps", apps, &imported) && (imported || set_one_by_one(occ, apps)));
}

static json_object *mail_settings(struct arena *arena, json_object *secret)
{
    const char *login = secret_value(arena, secret, "smtpName");
    const char *security = secret_value(arena, secret, "smtpSecure");
    long port;

    if (!text_to_integer(secret_value(arena, secret, "smtpPort"), &port))
        port = text_equal(security, "ssl") ? 465 : security ? 587 : 25;
    return json_build(
        arena,
        "{mail_smtpmode: 'smtp', mail_from_address: %s, mail_domain: %s,"
        " mail_smtphost: %s, mail_smtpport: %ld, mail_smtpsecure: %s, mail_smtpauth: %p,"
        " mail_smtpauthtype: %s, mail_smtpname: %s, mail_smtppassword: %s}",
        secret_value(arena, secret, "fromAddress"), secret_value(arena, secret, "domain"),
        secret_value(arena, secret, "smtpHost"), port, security, json_boolean(arena, login),
        secret_value(arena, secret, "smtpAuthType"), login,
        secret_value(arena, secret, "smtpPassword"));
}

static json_object *wanted_settings(struct configuration *configuration)
{
    struct arena *arena = configuration->job->arena;
    const char *mail = json_text(configuration->setup, "mail.secret");
    json_object *secret = mail ? configuration_secret(configuration, mail) : NULL;

    const char *turn, *signaling;

    if ((mail && !secret) || !configuration_secret_value(configuration, "turn", &turn) ||
        !configuration_secret_value(configuration, "signaling", &signaling))
        return NULL;
    redact_note(configuration->job, secret_value(arena, secret, "smtpPassword"));
    redact_note(configuration->job, turn);
    redact_note(configuration->job, signaling);
    return json_merge(arena,
                      json_build(arena, "{system: %p, apps: %p}",
                                 mail ? mail_settings(arena, secret) : json_build(arena, "{}"),
                                 apps_settings(arena, json_at(configuration->setup, "appFields"),
                                               turn, signaling)),
                      json_at(configuration->setup, "settings"));
}

/* The same shape with `true` for each value, so that the record holds no secret. */
static json_object *keys_of(struct arena *arena, json_object *settings, int depth)
{
    json_object *keys = json_build(arena, "{}");

    json_each_member (member, settings)
        json_put(keys, member.key,
                 depth > 1 ? keys_of(arena, member.value, depth - 1) : json_boolean(arena, true));
    return keys;
}

/* A null in an import deletes the key. */
static void unset_dropped(json_object *settings, json_object *keys_before, json_object *keys_now)
{
    json_each_member (key, keys_before)
        if (!json_member(keys_now, key.key))
            json_put_null(settings, key.key);
}

static void add_host(struct arena *arena, json_object *system, const char *url)
{
    const char *host = url ? strstr(url, "://") + strlen("://") : NULL;

    json_put(system, "trusted_domains", json_build(arena, "['localhost', %s]", host));
    json_put(system, "overwrite.cli.url", json_string(arena, text_or(url, "http://localhost")));
    if (text_starts_with(url, "https:"))
        json_put(system, "overwriteprotocol", json_string(arena, "https"));
    else
        json_put_null(system, "overwriteprotocol");
}

static json_object *managed_keys(struct configuration *configuration, json_object *wanted)
{
    struct arena *arena = configuration->job->arena;
    json_object *system = keys_of(arena, json_at(wanted, "system"), 1);

    /* Every write copies these from the environment into config.php, where they would stay. */
    if (json_flag(configuration->setup, "redis", false))
        system = json_merge(
            arena, system,
            json_build(arena, "{redis: true, memcache.distributed: true, memcache.locking: true}"));
    return json_build(arena, "{system: %p, apps: %p}", system,
                      keys_of(arena, json_at(wanted, "apps"), 2));
}

bool settings_apply(struct configuration *configuration)
{
    struct job *job = configuration->job;
    struct arena *arena = job->arena;
    struct occ *occ = &configuration->occ;
    json_object *wanted = wanted_settings(configuration);
    bool imported;

    if (!wanted)
        return false;
    json_object *system = json_at(wanted, "system"), *apps = json_at(wanted, "apps");
    json_object *now = managed_keys(configuration, wanted);
    json_object *ever = json_merge(arena, json_at(configuration->applied, "keys"), now);
    unset_dropped(system, json_at(ever, "system"), json_at(now, "system"));
    json_each_member (app, json_at(ever, "apps")) {
        json_put(apps, app.key, json_merge(arena, NULL, json_member(apps, app.key)));
        unset_dropped(json_member(apps, app.key), app.value,
                      json_member(json_at(now, "apps"), app.key));
    }
    add_host(arena, system, json_text(job->object, "status.desired.url"));

    /* Written down first, so that a run which is cut off leaves no key that we have forgotten. */
    json_put(configuration->applied, "keys", ever);
    if (!text_equal(occ->tenant, OCC_TENANT_NONE))
        json_put(configuration->applied, "inUse", json_boolean(arena, true));
    if (!configuration_save(configuration) || !apply_apps(occ, apps) ||
        !import(occ, "system", system, &imported))
        return false;
    if (!imported)
        return occ_complain(occ, NO_REASON, "cannot set the host and the settings");
    json_put(configuration->applied, "keys", now);
    return configuration_save(configuration);
}
