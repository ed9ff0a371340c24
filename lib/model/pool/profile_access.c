/* Looking for logins in a profile. */
#include "lib/model/pool/profile_access.h"

#include "lib/base/text.h"
#include "lib/kube/object.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/spec_size.h"

/* In lower case. */
#define LOGIN_NAME                                                                               \
    "pass|pwd|(^|[^a-z])pw($|[^a-z])|secret|token|credential|key|auth|licen[cs]e|salt|dsn|role|" \
    "vault"
#define LOGIN_VALUE "://[^/?#[:space:]]*@|(pass(word)?|pwd|secret|token|key|sig)=|private key"
#define SWITCH_VALUE "^(|0|1|yes|no|true|false|on|off)$"

/*
 * The chart has too many ways to a Secret, and takes PHP, scripts and manifests too. So its values
 * count as a login unless they are known as one of these two sorts.
 */
static const char *const *const plain_values = TEXTS(
    "resources", "nodeSelector", "tolerations", "affinity", "topologySpreadConstraints",
    "priorityClassName", "strategy", "nextcloud.strategy", "livenessProbe", "readinessProbe",
    "startupProbe", "securityContext", "podSecurityContext", "nextcloud.securityContext",
    "nextcloud.podSecurityContext", "nextcloud.priorityClassName", "nextcloud.defaultConfigs",
    "podLabels", "deploymentLabels", "persistence.enabled", "persistence.size",
    "persistence.storageClass", "persistence.accessMode", "image.registry", "image.repository",
    "image.tag", "image.flavor", "image.pullPolicy", "cronjob.enabled", "cronjob.type",
    "cronjob.cronjob.schedule", "cronjob.cronjob.resources", "cronjob.cronjob.affinity",
    "cronjob.cronjob.securityContext", "service.type", "service.port");
static const char *const *const named_texts =
    TEXTS("podAnnotations", "deploymentAnnotations", "service.annotations",
          "persistence.annotations", "nextcloud.phpConfigs");

/* Free text is told by its name, or by its looks. `name` may be "". */
static bool looks_like_login(const char *name, json_object *value)
{
    SCOPED_ARENA(arena);
    const char *text = json_spelling(value, "");

    if (!value || (text && text_matches(text_lower(arena, text), SWITCH_VALUE)))
        return false;
    if (text_matches(text_lower(arena, name), LOGIN_NAME) ||
        (text && text_matches(text_lower(arena, text), LOGIN_VALUE)))
        return true;
    json_each (element, value)
        if (looks_like_login("", element))
            return true;
    json_each_member (member, value)
        if (looks_like_login(member.key, member.value))
            return true;
    return false;
}

static bool environment_has_login(json_object *variables)
{
    json_each (variable, variables)
        if (json_at(variable, "valueFrom") ||
            looks_like_login(text_or(json_text(variable, "name"), ""), json_at(variable, "value")))
            return true;
    return !json_object_is_type(variables, json_type_array);
}

/* Each find_ function returns the path of the first login, or NULL. */
static const char *find_in_values(struct arena *arena, const char *prefix, json_object *map)
{
    json_each_member (member, map) {
        const char *path = text_format(arena, "%s%s", prefix, member.key), *found = path;
        if (!member.value || text_is_among(path, plain_values))
            continue;
        if (text_is_among(path, named_texts))
            found = looks_like_login("", member.value) ? path : NULL;
        else if (text_equal(path, "nextcloud.extraEnv"))
            found = environment_has_login(member.value) ? path : NULL;
        else if (json_object_is_type(member.value, json_type_object))
            found = find_in_values(arena, text_format(arena, "%s.", path), member.value);
        if (found)
            return found;
    }
    return NULL;
}

static const char *find_in_texts(struct arena *arena, const char *path, json_object *map)
{
    json_each_member (member, map)
        if (looks_like_login(member.key, member.value))
            return text_format(arena, "%s.%s", path, member.key);
    return NULL;
}

static const char *find_login(struct arena *arena, json_object *defaults)
{
    static const char *const free_texts[] = {"settings.system", "ingress.annotations", "oidc",
                                             "apps.richdocuments", "apps.spreed"};
    static const char *const stocks[] = {"s3.credentialsSelector", "mail.credentialsSelector"};
    const char *value = find_in_values(arena, "", json_at(defaults, "helm.values"));
    const char *found = text_or(reference_find_field(defaults),
                                value ? text_format(arena, "helm.values.%s", value) : NULL);

    array_each (path, stocks)
        found = text_or(found, json_at(defaults, *path) ? *path : NULL);
    array_each (path, free_texts)
        found = text_or(found, find_in_texts(arena, *path, json_at(defaults, *path)));
    json_each_member (app, json_at(defaults, "settings.apps"))
        found = text_or(found, find_in_texts(arena, text_format(arena, "settings.apps.%s", app.key),
                                             app.value));
    return found;
}

bool profile_access_is_granted(json_object *spec, json_object *given, json_object *config)
{
    const char *name = spec_profile_name(spec);

    return text_equal(name, spec_profile_name(NULL)) ||
           text_equal(name, spec_profile_name(given)) ||
           json_find(json_at(config, "nextcloud.tenants.profiles"), "", name);
}

bool profile_access_check_open(json_object *profile, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *defaults = json_at(profile, "spec.defaults");
    const char *field = find_login(arena, defaults);

    return spec_size_check(defaults, error) &&
           (!field || refuse(error, REASON_FIELD_NOT_ALLOWED,
                             "spec.profile \"%s\" may hold a login, in %s; use another profile, or "
                             "have an administrator add it to nextcloud.tenants.profiles",
                             object_name(profile), text_shorten(arena, field, 200)));
}
