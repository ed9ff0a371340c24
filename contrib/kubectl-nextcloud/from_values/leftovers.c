/* Sifting out passwords, what names an object in the old namespace, and what the operator refuses.
 */
#include "contrib/kubectl-nextcloud/from_values/leftovers.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/helm_values/chart_values.h"
#include "lib/model/instance/helm_values/objections.h"
#include "lib/model/instance/helm_values/values_check.h"
#include "lib/model/instance/helm_values/values_tidy.h"
#include "lib/model/instance/spec.h"

/* In lower case. The texts are of PHP, of a shell or an ini file, of YAML, and of a URL. */
#define SECRET_WORD \
    "(pass(word|wd|phrase)?|pwd|secret|token|salt|(api|access|secret|private|_c)[-_]?key)"
#define SECRET_NAME SECRET_WORD "$|_key$"
#define SECRET_TEXT                                                                     \
    "(" SECRET_WORD                                                                     \
    "|key)['\"][[:space:]]*(=>|][[:space:]]*=)[[:space:]]*['\"][^'\"]|" SECRET_WORD     \
    "(=| = |: | +--value[= ])['\"]?[^$'\"[:space:]{]|--" SECRET_WORD " ['\"]?[^-$'\"]|" \
    "://[^/[:space:]]*:[^/$[:space:]]+@|[?&]auth(\\[\\])?=[^$]|private key-----|kind: " \
    "*['\"]?secret"

static bool holds_password(struct arena *arena, const char *name, json_object *value)
{
    const char *text = json_spelling(value, "");

    if (text)
        return text_matches(text_lower(arena, text), SECRET_TEXT) ||
               (text_matches(text_lower(arena, name), SECRET_NAME) &&
                !text_matches(text, "^(|true|false|\\$\\(.*\\))$"));
    json_each (element, value)
        if (holds_password(arena, "", element))
            return true;
    json_each_member (member, value)
        if (holds_password(arena,
                           text_equal(member.key, "value") ? text_or(json_text(value, "name"), "")
                                                           : member.key,
                           member.value))
            return true;
    return text_equal(json_text(value, "kind"), "Secret");
}

/* The first object that it needs in its namespace, and that extraManifests do not bring. */
static const char *needed_object(const char *manifests, json_object *value)
{
    static const char *const references[] = {
        "secretKeyRef.name", "configMapKeyRef.name",
        "secretRef.name",    "configMapRef.name",
        "secret.secretName", "secret.name",
        "configMap.name",    "persistentVolumeClaim.claimName"};
    const char *found = NULL;

    array_each (path, references)
        if (json_text(value, *path) && !strstr(manifests, json_text(value, *path)))
            return json_text(value, *path);
    json_each (element, value)
        found = found ? found : needed_object(manifests, element);
    json_each_member (member, value)
        found = found ? found : needed_object(manifests, member.value);
    return found;
}

/* `value` is a mount, or a container with mounts. The chart's own volumes begin with its name. */
static bool lacks_volume(struct translation *translation, json_object *value)
{
    const char *name = json_at(value, "mountPath") ? json_text(value, "name") : NULL;

    json_each (mount, json_at(value, "volumeMounts"))
        if (lacks_volume(translation, mount))
            return true;
    return name && !text_matches(name, "^nextcloud-(main|config|phpconfig|nginx-config|hooks)$") &&
           !json_find(json_at(translation->values, "nextcloud.extraVolumes"), "name", name);
}

typedef const char *objection_to(struct translation *translation, const char *name,
                                 json_object *value);

static const char *against_passwords(struct translation *translation, const char *name,
                                     json_object *value)
{
    return holds_password(translation->arena, name, value)
               ? "it seems to hold a password, which does not belong in a spec"
               : NULL;
}

static const char *against_references(struct translation *translation, const char *name,
                                      json_object *value)
{
    struct arena *arena = translation->arena;
    const char *needed =
        text_equal(name, "pullSecrets")
            ? json_text(json_element(value, 0), "")
            : needed_object(json_print(arena, json_at(translation->values, "extraManifests")),
                            value);

    return needed ? text_format(arena, "it needs %s, and the instance gets a namespace of its own",
                                needed)
                  : NULL;
}

static const char *against_loose_mounts(struct translation *translation, const char *name,
                                        json_object *value)
{
    return lacks_volume(translation, value) ? "its volume is not carried over" : NULL;
}

static json_object *sift_list(struct translation *translation, const char *path, json_object *list,
                              objection_to *object)
{
    struct arena *arena = translation->arena;
    json_object *kept = json_build(arena, "[]");
    size_t index = 0;

    json_each (element, list) {
        const char *why = object(translation, "", element);
        const char *label = text_or(json_text(element, "name"), text_format(arena, "%zu", index));
        if (why)
            translation_leave_out(translation, text_format(arena, "%s[%s]", path, label), why);
        else
            json_append(kept, element);
        index++;
    }
    return kept;
}

/* It takes out the least that makes sense alone: a manifest, an element of a list, a text. */
static void sift(struct translation *translation, const char *path, json_object *map,
                 objection_to *object)
{
    struct arena *arena = translation->arena;

    json_each_member (member, json_copy(arena, map)) {
        const char *inner = text_format(arena, "%s%s%s", path, *path ? "." : "", member.key), *why;
        bool is_manifests = text_equal(inner, "extraManifests");
        if (json_object_is_type(member.value, json_type_object) &&
            !text_equal(path, "extraManifests")) {
            sift(translation, inner, json_member(map, member.key), object);
        } else if (is_manifests ||
                   json_object_is_type(json_element(member.value, 0), json_type_object)) {
            json_put(map, member.key, sift_list(translation, inner, member.value, object));
        } else if ((why = object(translation, member.key, member.value))) {
            translation_leave_out(translation, inner, why);
            json_put(map, member.key, NULL);
        }
    }
}

static void remove_item(struct translation *translation, const char *path, const char *item)
{
    json_object *holder = json_at(translation->values, path),
                *kept = json_build(translation->arena, "[]");

    json_put(holder, item, NULL);
    if (!json_object_is_type(holder, json_type_array))
        return;
    json_each (element, holder)
        if (!text_equal(json_text(element, "name"), item))
            json_append(kept, element);
    json_set(translation->values, path, kept);
}

/* Whether there was any. One value's going can be the reason for another's. */
static bool remove_refused(struct translation *translation)
{
    struct arena *arena = translation->arena;
    json_object *spec = json_merge(arena, translation->spec,
                                   json_build(arena, "{helm: {values: %p}}", translation->values));
    json_object *effective = spec_lay_out(arena, spec, NULL);
    json_object *objections = values_check(arena, effective);

    translation->values = json_at(effective, "helm.values");
    json_each (objection, objections) {
        const char *path = json_text(objection, "path"), *item = json_text(objection, "item");
        translation_leave_out(translation, objections_name(arena, objection),
                              json_text(objection, "cure"));
        if (item)
            remove_item(translation, path, item);
        else
            json_set(translation->values, path, NULL);
    }
    return json_count(objections) > 0;
}

static void remove_defaults(struct translation *translation)
{
    struct arena *arena = translation->arena;
    json_object *values = translation->values, *files = json_at(values, "nextcloud.defaultConfigs");

    chart_values_each (row)
        if (row->usual && json_equal(json_at(values, row->path), chart_values_default(arena, row)))
            json_set(values, row->path, NULL);
    json_each_member (file, json_copy(arena, files))
        if (json_flag(file.value, "", false) != text_equal(file.key, "imaginary.config.php"))
            json_put(files, file.key, NULL);
    values_tidy_alone(arena, values);
}

void leftovers_settle(struct translation *translation)
{
    if (translation_take(translation, "nextcloud.objectStore.swift"))
        translation_leave_out(
            translation, "nextcloud.objectStore.swift",
            "the chart has no Secret for its password; use spec.s3, or the files go to the volume");
    remove_refused(translation);
    sift(translation, "", translation->values, against_passwords);
    sift(translation, "", translation->values, against_references);
    do
        sift(translation, "", translation->values, against_loose_mounts);
    while (remove_refused(translation));
    remove_defaults(translation);
    if (json_count(translation->values) > 0)
        translation_set(translation, "helm.values", translation->values);
}
