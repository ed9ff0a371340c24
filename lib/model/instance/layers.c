/* Telling a value that somebody has stated from one that is left over. */
#include "lib/model/instance/layers.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/spec.h"
#include "lib/model/pool/pool_template.h"

/* From the top. The numbers are stored. */
enum layer { LAYER_OWN, LAYER_TEMPLATE, LAYER_PROFILE, LAYER_BUILT_IN };

static const char *stated_in(json_object *spec, const char *path)
{
    return text_or(json_spelling(json_at(spec, "helm.values"), path), json_spelling(spec, path));
}

static enum layer deciding_layer(struct arena *arena, const struct layers *layers, const char *path)
{
    const char *value = stated_in(json_at(layers->instance, "spec"), path);
    json_object *template = json_at(pool_template_of(arena, layers->instance), "spec");

    if (!value)
        return stated_in(json_at(layers->profile, "spec.defaults"), path) ? LAYER_PROFILE
                                                                          : LAYER_BUILT_IN;
    return text_equal(value, stated_in(template, path)) &&
                   !text_equal(value, stated_in(json_at(layers->claim, "spec"), path))
               ? LAYER_TEMPLATE
               : LAYER_OWN;
}

static bool is_left_over(json_object *was, json_object *is)
{
    long fall = json_integer(is, "layer", 0) - json_integer(was, "layer", 0);

    if (!was || fall)
        return was && fall > 0;
    return json_equal(json_at(was, "value"), json_at(is, "value")) &&
           json_flag(was, "leftOver", false);
}

static json_object *observe(struct arena *arena, const struct layers *layers, const char *path,
                            json_object *before)
{
    json_object *field =
        json_build(arena, "{layer: %d, value: %s}", deciding_layer(arena, layers, path),
                   stated_in(layers->effective, path));

    json_put(field, "leftOver",
             json_boolean(arena, is_left_over(json_member(before, path), field)));
    return field;
}

json_object *layers_remember(struct arena *arena, const struct layers *layers, json_object *before)
{
    static const char *const one_way[] = {"version", "image.tag", "persistence.size",
                                          "database.postgres.storage.size"};
    /* A spare has no data to protect, and follows whatever its template gives. */
    json_object *were = instance_is_spare(layers->instance) ? NULL : json_at(before, "fields");
    json_object *choice = observe(arena, layers, "profile", were);
    json_object *fields = json_build(arena, "{profile: %p}", choice);
    bool other_profile = json_at(were, "profile") &&
                         !json_equal(json_at(were, "profile.value"), json_at(choice, "value"));

    array_each (path, one_way) {
        json_object *field = observe(arena, layers, *path, were);
        long layer = json_integer(field, "layer", 0);
        /* A built-in value changes by nobody's word, unless a profile names another base. */
        if (layer == LAYER_BUILT_IN && json_member(were, *path) &&
            !json_at(layers->profile, "spec.base") &&
            !json_equal(json_at(json_member(were, *path), "value"), json_at(field, "value")))
            json_put(field, "leftOver", json_boolean(arena, true));
        /* To name another profile is to ask for what it has, and to stop naming one is not. */
        if (other_profile && layer >= LAYER_PROFILE)
            json_put(field, "leftOver", json_at(choice, "leftOver"));
        json_put(fields, *path, field);
    }
    bool had_map = layers->version_map || json_flag(before, "versionMap", false);
    return json_build(arena, "{profile: %s, versionMap: %p, fields: %p}",
                      object_name(layers->profile), json_boolean(arena, had_map), fields);
}

bool layers_check_profile(const struct layers *layers, json_object *before, struct error *error)
{
    const char *name = spec_profile_name(json_at(layers->instance, "spec"));

    return layers->profile || !text_equal(json_text(before, "profile"), name) ||
           refuse(error, REASON_PROFILE_NOT_FOUND,
                  "the NextcloudProfile \"%s\" of spec.profile is gone; restore it, or create one "
                  "of that name with an empty spec to use the built-in profile",
                  name);
}

bool layers_check_tag(const struct layers *layers, json_object *before, json_object *after,
                      const char *pinned, struct error *error)
{
    const char *running = json_text(layers->instance, "status.version");
    bool tag_removed = json_at(json_member(json_at(before, "fields"), "image.tag"), "value") &&
                       !stated_in(layers->effective, "image.tag");

    return !tag_removed || !running || strverscmp(running, pinned) >= 0 ||
           !layers_left_over(after, "version") ||
           refuse(error, REASON_INVALID_SPEC,
                  "without its image tag it would be upgraded from %s to %s; put the tag back, or "
                  "set spec.version to \"%s\" to ask for that",
                  running, pinned, pinned);
}

bool layers_left_over(json_object *memory, const char *path)
{
    json_object *field = json_member(json_at(memory, "fields"), path);
    /* The built-in version is for a first install, and is nobody's wish for an upgrade. */
    bool unasked = text_equal(path, "version") && json_integer(field, "layer", 0) == LAYER_BUILT_IN;

    return unasked || json_flag(field, "leftOver", false);
}
