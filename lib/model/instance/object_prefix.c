/* Reading a Secret's prefix, and holding an instance to the one that it has. */
#include "lib/model/instance/object_prefix.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/kube/object.h"
#include "lib/kube/secret.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/release_plan.h"

#define FOLDER "[A-Za-z0-9_][-A-Za-z0-9_.=@]*"

enum { LONGEST_PREFIX = 255 };

const char *object_prefix_of(struct arena *arena, struct address instance,
                             const struct record *record)
{
    return text_or(record->object_prefix,
                   placement_object_prefix(arena, instance, &record->origin));
}

bool object_prefix_read(struct arena *arena, json_object *secret, const char **prefix_r,
                        struct error *error)
{
    const char *given = secret_value(arena, secret, "prefix");
    bool is_binary = !given && json_at(secret, "data.prefix");
    const char *prefix = text_trim(arena, text_or(given, ""));

    *prefix_r = NULL;
    prefix += *prefix == '/';
    if (!*prefix && !is_binary)
        return true;
    size_t length = strlen(prefix);
    if (length > LONGEST_PREFIX || !text_matches(prefix, "^" FOLDER "(/" FOLDER "){0,7}/?$"))
        return refuse(error, REASON_SECRET_INVALID,
                      "the key \"prefix\" of the Secret %s cannot be used; make it a path such as "
                      "tenants/0042/, of at most 8 folders and %d letters, digits and - _ . = @",
                      object_key(arena, secret), LONGEST_PREFIX);
    *prefix_r = prefix[length - 1] == '/' ? prefix : text_format(arena, "%s/", prefix);
    return true;
}

bool object_prefix_is_fixed(json_object *instance, const struct record *record, bool installed)
{
    if (installed || record->restore.has_damaged || record->restore.stage >= RESTORE_PINNING)
        return true;
    return !release_plan_never_had_pods(record, installed) &&
           !condition_has_reason(object_condition(instance, "Configured"),
                                 REASON_INSTALL_INTERRUPTED);
}

bool object_prefix_settle(struct arena *arena, const struct object_prefix_facts *facts,
                          struct record *record, json_object *login, struct error *error)
{
    struct address instance = object_address(facts->instance);
    const char *usual = placement_object_prefix(arena, instance, &record->origin), *given;

    /* It was installed when no operator read that key, so whatever is there meant nothing. */
    if (facts->is_fixed && !record->object_prefix && facts->has_old_key)
        return true;
    if (!object_prefix_read(arena, facts->secret, &given, error))
        return false;
    if (given && facts->is_shared)
        given = text_format(arena, "%s%s", given, usual);

    const char *wanted = text_or(given, usual),
               *present = object_prefix_of(arena, instance, record);
    if (facts->is_fixed && !text_equal(wanted, present))
        return refuse(error, REASON_DATA_WOULD_MOVE,
                      "its files lie under the prefix %s, and the Secret %s would have them under "
                      "%s; correct that Secret's key \"prefix\"",
                      present, object_key(arena, facts->secret), wanted);
    record->object_prefix = wanted;
    json_put(login, "prefix", json_string(arena, given));
    return true;
}
