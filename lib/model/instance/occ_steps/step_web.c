/* From spec.ingress to Nextcloud's settings and Apache's files. */
#include "lib/model/instance/occ_steps/step_web.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/htaccess.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/web.h"

/* Where clusters keep their pods and nodes. */
#define PRIVATE_RANGES \
    "['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7']"

/* Traefik gives a request 60 s unless it is told otherwise, and Cloudflare takes 100 MB. */
#define CHUNK_SIZE (20L << 20)
#define CHUNK_SIZE_KEY "files.chunked_upload.max_size"

/* Without a window, heavy jobs begin at one of these hours of Europe's night. */
enum { FIRST_QUIET_HOUR = 22, QUIET_HOURS = 6 };

/* A host may have set a limit through the chart, by a variable or in a file. */
static bool values_mention(struct arena *arena, json_object *effective, const char *const *words)
{
    json_object *values = json_at(effective, "helm.values.nextcloud");
    const char *text = values ? json_print(arena, values) : "";

    for (; *words; words++)
        if (strstr(text, *words))
            return true;
    return false;
}

static long upload_limit(struct arena *arena, json_object *effective, const char *const *own_ways)
{
    long asked = web_upload_bytes(effective);

    return asked || values_mention(arena, effective, own_ways) ? asked : WEB_DEFAULT_UPLOAD_BYTES;
}

json_object *step_web_want(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *spec = facts->effective;

    return json_build(
        arena, "{proxies: %p, certified: %p, apacheLimit: %ld, phpLimit: %ld}",
        json_at(spec, "ingress.trustedProxies"),
        json_boolean(arena, web_is_sure_of_certificate(spec)),
        upload_limit(arena, spec, TEXTS("APACHE_BODY_LIMIT", "LimitRequestBody")),
        upload_limit(arena, spec,
                     TEXTS("PHP_UPLOAD_LIMIT", "upload_max_filesize", "post_max_size")));
}

static long default_window_hour(const struct occ_dialog *dialog)
{
    const char *seed = object_key(dialog->arena, dialog->instance);

    return (FIRST_QUIET_HOUR + schedule_tick_offset(seed, QUIET_HOURS)) % 24;
}

json_object *step_web_settings(struct occ_dialog *dialog, json_object *web)
{
    struct arena *arena = dialog->arena;
    json_object *system = json_build(arena, "{trusted_proxies: %p}", json_at(web, "proxies"));
    long hour = schedule_window_hour(dialog->wanted.window_start);
    long limit = json_integer(web, "apacheLimit", 0);

    if (hour >= 0)
        json_put(system, "maintenance_window_start", json_build(arena, "%ld", hour));
    if (limit > 0 && limit < CHUNK_SIZE)
        json_put(system, CHUNK_SIZE_KEY, json_build(arena, "%ld", limit));
    /* The version is the host's to choose, so the update checker could only tease. */
    return json_build(arena,
                      "{system: %p, defaults: {trusted_proxies: " PRIVATE_RANGES ","
                      " maintenance_window_start: %ld, updatechecker: false, %s: %ld}}",
                      system, default_window_hour(dialog), CHUNK_SIZE_KEY, CHUNK_SIZE);
}

/* What a key of config.php is about to become; NULL if it stays as it is. */
static json_object *coming_setting(const struct occ_dialog *dialog, const char *key,
                                   json_object *fallback)
{
    json_object *given = json_member(json_at(dialog->wanted.settings, "system"), key);
    bool is_dropped = json_member(json_at(dialog->done.keys, "system"), key);

    return given ? given : is_dropped ? fallback : NULL;
}

static json_object *order_for(const struct occ_dialog *dialog, json_object *web)
{
    struct arena *arena = dialog->arena;
    json_object *private_ranges = json_build(arena, PRIVATE_RANGES);
    json_object *proxies = json_at(web, "proxies");
    struct htaccess_facts facts = {
        .has_https = text_starts_with(json_text(dialog->instance, "status.desired.url"), "https:"),
        .has_certificate = json_flag(web, "certified", false) ||
                           json_flag(dialog->instance, "status.desired.certificate", false),
        .apache_limit = json_integer(web, "apacheLimit", 0),
        .php_limit = json_integer(web, "phpLimit", 0),
    };

    return json_build(arena,
                      "{htaccess: %s, prelude: %s, proxies: %p, defaultProxies: %p, headers: %p}",
                      htaccess_build(arena, &facts), htaccess_prelude(),
                      proxies ? proxies : coming_setting(dialog, "trusted_proxies", private_ranges),
                      private_ranges,
                      coming_setting(dialog, "forwarded_for_headers",
                                     json_build(arena, "['HTTP_X_FORWARDED_FOR']")));
}

bool step_web_apply(struct occ_dialog *dialog, json_object *web)
{
    struct arena *arena = dialog->arena;

    if (!web)
        return true;
    struct occ_call call = {.program = PROGRAM_WEB,
                            .input = json_print(arena, order_for(dialog, web))};
    if (!occ_dialog_call(dialog, call) ||
        !occ_dialog_check_exit(dialog, NO_REASON, "cannot configure the web server"))
        return false;
    const char *trouble = json_text(occ_dialog_json(dialog), "trouble");
    if (trouble)
        occ_dialog_tell(
            dialog, LOG_LEVEL_WARNING, REASON_WEB_SERVER_NOT_CONFIGURED,
            text_format(arena,
                        "trusted proxies, HSTS and upload limits are not as spec.ingress "
                        "says (%.200s); let Nextcloud's user write to /var/www",
                        trouble));
    dialog->done.has_certificate = json_flag(dialog->instance, "status.desired.certificate", false);
    return true;
}

bool step_web_lags_certificate(json_object *instance, const struct occ_done *done)
{
    return json_flag(instance, "status.desired.certificate", false) != done->has_certificate;
}
