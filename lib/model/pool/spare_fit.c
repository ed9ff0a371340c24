/* Comparing what a spare has with what a spec asks for. */
#include "lib/model/pool/spare_fit.h"

#include "lib/base/json_tree.h"
#include "lib/base/text.h"
#include "lib/kube/quantity.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/version.h"

static bool same_size(json_object *one, json_object *other, const char *path)
{
    return quantity_bytes(json_spelling(one, path)) == quantity_bytes(json_spelling(other, path));
}

bool spare_fit_can_become(json_object *spare, const char *version, json_object *wanted,
                          json_object *version_map)
{
    SCOPED_ARENA(arena);
    const char *const *must_match =
        TEXTS("image.repository", "image.tag", "helm.values.image", "database.credentialsSecret",
              "s3.credentialsSecret", "s3.bucket");
    const char *requested = json_text(spare, "version");
    struct error why;

    json_object *placement = placement_decide(arena, spare, NULL, NULL, &why);
    json_object *pin = version
                           ? json_build(arena, "{requested: %s, version: %s}", requested, version)
                           : version_pin(arena, NULL, requested, version_map, &why);

    json_object *repinned =
        pin ? version_pin(arena, pin, json_text(wanted, "version"), version_map, &why) : NULL;

    /* An upgrade takes longer than a fresh install. Not every storage class can grow a volume, so a
     * larger one is not promised either. */
    return placement && placement_decide(arena, wanted, NULL, placement, &why) && repinned &&
           !json_at(repinned, "target") && same_size(spare, wanted, "persistence.size") &&
           (!json_flag(spare, "database.managed", false) ||
            same_size(spare, wanted, "database.postgres.storage.size")) &&
           json_equal(json_pick(arena, spare, must_match), json_pick(arena, wanted, must_match));
}
