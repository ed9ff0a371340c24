/* Apps as a spec declares them, and as occ lists them. */
#include "lib/model/instance/occ_steps/apps.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/text.h"

EMBED_FILE(keep_limits_code, "conf/keep-limits.php");

/* [{field, id, enabled}] for every entry, the reserved one too. */
static json_object *entries_of(struct arena *arena, json_object *spec)
{
    static const char *const sections[] = {"apps", "apps.custom"};
    json_object *entries = json_build(arena, "[]");

    array_each (section, sections) {
        json_each_member (app, json_at(spec, *section)) {
            if (section == sections && text_equal(app.key, "custom"))
                continue;
            json_append(entries,
                        json_build(arena, "{field: %s, id: %s, enabled: %p}",
                                   text_format(arena, "spec.%s.%s", *section, app.key),
                                   text_or(json_text(app.value, "appId"), app.key),
                                   json_boolean(arena, json_flag(app.value, "enabled", true))));
        }
    }
    return entries;
}

static bool is_reserved(json_object *entry)
{
    return text_equal(json_text(entry, "id"), APP_OIDC);
}

bool apps_id_is_valid(const char *id)
{
    return text_matches(id, "^[a-z0-9][-a-z0-9_]{0,63}$");
}

bool apps_validate(json_object *spec, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *entries = entries_of(arena, spec);

    json_each (entry, entries) {
        const char *id = json_text(entry, "id");
        json_object *first = json_find(entries, "id", id);
        if (!apps_id_is_valid(id))
            return refuse(
                error, REASON_INVALID_SPEC,
                "%.200s does not name an app; an id is lower-case letters, digits, _ and -",
                json_text(entry, "field"));
        if (!is_reserved(entry) &&
            !json_equal(json_at(first, "enabled"), json_at(entry, "enabled")))
            return refuse(error, REASON_INVALID_SPEC,
                          "%s and %s disagree about the app %s; remove one",
                          json_text(first, "field"), json_text(entry, "field"), id);
    }
    return true;
}

json_object *apps_declared(struct arena *arena, json_object *spec)
{
    json_object *declared = json_at(spec, "apps") ? json_build(arena, "{}") : NULL;

    json_each (entry, entries_of(arena, spec))
        if (!is_reserved(entry))
            json_put(declared, json_text(entry, "id"), json_at(entry, "enabled"));
    return declared;
}

long apps_count(json_object *spec)
{
    SCOPED_ARENA(arena);
    long count = 0;

    json_each (entry, entries_of(arena, spec))
        count += !is_reserved(entry);
    return count;
}

bool apps_name_reserved(json_object *spec)
{
    SCOPED_ARENA(arena);
    return json_find(entries_of(arena, spec), "id", APP_OIDC);
}

json_object *apps_with_oidc(struct arena *arena, json_object *declared, json_object *oidc)
{
    return json_merge(arena, declared,
                      json_build(arena, "{%s: %p}", APP_OIDC, json_at(oidc, "enabled")));
}

/* Talk keeps each list as JSON in one setting. */
static json_object *talk_settings(struct arena *arena, json_object *talk, const char *turn_secret,
                                  const char *signaling_secret)
{
    json_object *stun = json_at(talk, "stunServers");
    json_object *turn = json_build(arena, "[]"), *signaling = json_build(arena, "[]");

    json_each (server, json_at(talk, "turnServers"))
        json_append(turn, json_build(arena, "{schemes: %s, server: %s, secret: %s, protocols: %s}",
                                     text_or(json_text(server, "schemes"), "turn"),
                                     json_text(server, "server"), turn_secret,
                                     text_or(json_text(server, "protocols"), "udp,tcp")));
    json_each (server, json_at(talk, "signalingServers"))
        json_append(signaling,
                    json_build(arena, "{server: %s, verify: %p}", json_text(server, "server"),
                               json_boolean(arena, json_flag(server, "verify", true))));
    json_object *backend =
        json_build(arena, "{servers: %p, secret: %s}", signaling, signaling_secret);
    return json_build(arena, "{stun_servers: %s, turn_servers: %s, signaling_servers: %s}",
                      stun ? json_print(arena, stun) : NULL,
                      json_count(turn) ? json_print(arena, turn) : NULL,
                      json_count(signaling) ? json_print(arena, backend) : NULL);
}

json_object *apps_settings(struct arena *arena, json_object *apps, const char *turn_secret,
                           const char *signaling_secret)
{
    json_object *talk =
        talk_settings(arena, json_at(apps, "spreed"), turn_secret, signaling_secret);
    json_object *settings = json_build(arena, "{spreed: %p}", json_count(talk) ? talk : NULL);

    json_set(settings, "richdocuments.wopi_url", json_at(apps, "richdocuments.wopiUrl"));
    return settings;
}

bool apps_setting_is_secret(const char *app, const char *key)
{
    return text_equal(app, "spreed") &&
           text_is_among(key, TEXTS("turn_servers", "signaling_servers"));
}

const char *apps_keep_limits_code(void)
{
    return keep_limits_code;
}

/* PHP prints an empty map as []. */
static bool is_section(json_object *section)
{
    return json_object_is_type(section, json_type_object) ||
           (json_object_is_type(section, json_type_array) && json_count(section) == 0);
}

bool apps_list_is_sound(json_object *listed)
{
    return is_section(json_at(listed, "enabled")) && is_section(json_at(listed, "disabled"));
}

static bool is_in(json_object *listed, const char *section, const char *id)
{
    return json_object_object_get_ex(json_at(listed, section), id, NULL);
}

bool apps_is_enabled(json_object *listed, const char *id)
{
    return is_in(listed, "enabled", id);
}

static int by_text(const void *one, const void *other)
{
    return strcmp(json_text(*(json_object *const *)one, ""),
                  json_text(*(json_object *const *)other, ""));
}

static const char *bucket_of(json_object *listed, const char *id, bool wanted)
{
    if (apps_is_enabled(listed, id))
        return wanted ? "installed" : "disabled";
    if (!wanted)
        return NULL;
    return is_in(listed, "disabled", id) ? "disabled" : "missing";
}

json_object *apps_compare(struct arena *arena, json_object *declared, json_object *listed)
{
    json_object *buckets = json_build(arena, "{installed: [], missing: [], disabled: []}");

    json_each_member (app, declared) {
        const char *bucket = bucket_of(listed, app.key, json_flag(app.value, "", true));
        if (bucket)
            json_append(json_at(buckets, bucket), json_string(arena, app.key));
    }
    json_each_member (bucket, buckets)
        if (json_count(bucket.value) > 1)
            json_object_array_sort(bucket.value, by_text);
    return buckets;
}

json_object *apps_without(struct arena *arena, json_object *ids, json_object *left_out)
{
    json_object *rest = json_build(arena, "[]");

    json_each (id, ids)
        if (!json_find(left_out, "", json_text(id, "")))
            json_append(rest, id);
    return rest;
}
