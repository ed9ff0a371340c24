/* The rule for each kind. */
#include "contrib/kubectl-nextcloud/recover/completion.h"

#include "lib/base/text.h"
#include "lib/model/api/kind.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/version_map.h"

static bool is_a(json_object *object, enum kind kind)
{
    return text_equal(json_text(object, "kind"), kinds[kind].kind);
}

/* An entry comes whole or not at all, since its image and its chart belong together. */
static json_object *gains_of_map(struct arena *arena, json_object *existing, json_object *wanted,
                                 bool is_in_use)
{
    json_object *gains = json_pick(
        arena, wanted, is_in_use ? TEXTS("spec.versions", "spec.aliases") : TEXTS("spec"));

    json_each_member (version, json_at(existing, "spec.versions"))
        json_put(json_at(gains, "spec.versions"), version.key, NULL);
    /* A built-in alias, such as stable, keeps the meaning that it has for the instances here. */
    json_each_member (alias, is_in_use ? json_at(wanted, "spec.aliases") : NULL)
        if (!text_equal(version_map_unalias(arena, existing, alias.key), alias.key))
            json_put(json_at(gains, "spec.aliases"), alias.key, NULL);
    for (const char *const *path = TEXTS("spec.versions", "spec.aliases"); *path; path++)
        if (json_count(json_at(gains, *path)) == 0)
            json_set(gains, *path, NULL);
    return gains;
}

/* A key may not be in both of its maps. */
static json_object *gains_of_config_map(struct arena *arena, json_object *existing,
                                        json_object *wanted)
{
    json_object *gains = json_pick(arena, wanted, TEXTS("data", "binaryData"));

    json_each_member (key,
                      json_merge(arena, json_at(existing, "data"), json_at(existing, "binaryData")))
        json_each_member (map, gains)
            json_put(map.value, key.key, NULL);
    for (const char *const *map = TEXTS("data", "binaryData"); *map; map++)
        if (json_count(json_at(gains, *map)) == 0)
            json_put(gains, *map, NULL);
    return gains;
}

static json_object *gains_of(struct arena *arena, json_object *existing, json_object *wanted,
                             bool is_in_use)
{
    if (is_a(wanted, KIND_VERSION_MAP))
        return gains_of_map(arena, existing, wanted, is_in_use);
    if (is_a(wanted, KIND_ANY_CONFIG_MAP))
        return gains_of_config_map(arena, existing, wanted);
    if (is_a(wanted, KIND_PROFILE) && !is_in_use)
        return json_pick(arena, wanted, TEXTS("spec"));
    if (is_a(wanted, KIND_PROFILE) && !json_at(existing, "spec.defaults.backups.data.bucket"))
        return json_pick(arena, wanted, TEXTS("spec.defaults.backups.data"));
    return json_pick(arena, wanted, TEXTS("data"));
}

/* Whether instances can have run without the object. */
static bool is_built_in(json_object *wanted)
{
    return is_a(wanted, KIND_VERSION_MAP) ||
           (is_a(wanted, KIND_PROFILE) && spec_profile_is_built_in(object_name(wanted)));
}

json_object *completion_decide(struct arena *arena, json_object *existing, json_object *wanted,
                               bool is_in_use)
{
    if (!existing && !(is_in_use && is_built_in(wanted)))
        return json_copy(arena, wanted);
    if (!existing)
        existing =
            json_merge(arena, json_pick(arena, wanted, TEXTS("apiVersion", "kind", "metadata")),
                       json_build(arena, "{spec: {}}"));
    json_object *all = json_merge(arena, gains_of(arena, existing, wanted, is_in_use), existing);

    /* By way of a patch, so that the keys stay in their order. */
    return json_merge(arena, existing, json_diff(arena, existing, all));
}

static void add_paths(struct arena *arena, json_object *paths, const char *prefix,
                      json_object *tree)
{
    json_each_member (member, tree) {
        const char *path = text_format(arena, "%s%s", prefix, member.key);
        if (json_object_is_type(member.value, json_type_object))
            add_paths(arena, paths, text_format(arena, "%s.", path), member.value);
        else
            json_append(paths, json_string(arena, path));
    }
}

json_object *completion_differences(struct arena *arena, json_object *object, json_object *wanted)
{
    const char *part = is_a(wanted, KIND_ANY_SECRET) ? "data"
                       : is_a(wanted, KIND_POOL)     ? "spec.template"
                                                     : "spec";
    json_object *has = json_at(object, part), *paths = json_build(arena, "[]");

    add_paths(arena, paths, "",
              json_diff(arena, has, json_merge(arena, has, json_at(wanted, part))));
    return paths;
}
