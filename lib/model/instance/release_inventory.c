/* From a release's manifest to the names of its objects. */
#include "lib/model/instance/release_inventory.h"

#include "lib/base/text.h"
#include "lib/model/application/manifest.h"

static bool is_of_kind(json_object *entry, enum kind kind)
{
    return text_equal(json_text(entry, "kind"), kinds[kind].kind);
}

json_object *release_inventory_of(struct arena *arena, const char *instance, const char *manifest)
{
    json_object *inventory = json_build(arena, "[]");

    json_each (object, manifest_split(arena, manifest_outline(arena, manifest, NULL)))
        if (!is_of_kind(object, KIND_DEPLOYMENT) ||
            !text_equal(json_text(object, "name"), instance))
            json_append(inventory, json_pick(arena, object, TEXTS("kind", "name")));
    return inventory;
}

enum kind release_inventory_kind(json_object *entry)
{
    enum kind kind = 0;

    while (kind < KIND_COUNT && !(kinds[kind].is_released && is_of_kind(entry, kind)))
        kind++;
    return kind;
}

bool release_inventory_is_volume(json_object *entry)
{
    return is_of_kind(entry, KIND_VOLUME_CLAIM);
}

json_object *release_inventory_find(json_object *objects, json_object *entry)
{
    json_each (object, objects)
        if (text_equal(json_text(object, "kind"), json_text(entry, "kind")) &&
            text_equal(json_text(object, "name"), json_text(entry, "name")))
            return object;
    return NULL;
}
