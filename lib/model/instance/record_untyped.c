/* Reading and writing an instance's record. */
#include "lib/model/instance/record.h"

#include <string.h>

#include "lib/base/json_tree.h"
#include "lib/base/text.h"
#include "lib/model/instance/host.h"
#include "lib/model/instance/spec.h"

json_object *record_get(struct arena *arena, json_object *record, const char *key)
{
    const char *text = json_text(json_at(record, "data"), key);
    struct error counts_as_absent;

    return text ? json_parse(arena, text, strlen(text), &counts_as_absent) : NULL;
}

static const struct key {
    const char *name;
    bool required;            /* it is written when the record is made */
    const char *const *texts; /* what it always holds */
} keys[] = {
    {"placement", true, TEXTS("spec.database.type")},
    {"version", true, TEXTS("requested", "version", "image", "chartVersion")},
    {"images", true},
    {"applied", true},
    {"release", false, TEXTS("chartVersion")},
    {"released", false, TEXTS("digest", "own")},
    {"setup"},
    {"layers"},
    {"plainHttp", false, TEXTS("host")},
    {"emptyDatabase", false, TEXTS("place")},
};

static bool is_sound(json_object *record, const struct key *key)
{
    SCOPED_ARENA(arena);
    json_object *value = record_get(arena, record, key->name);

    if (!json_at(json_at(record, "data"), key->name))
        return !key->required;
    for (size_t i = 0; i < text_count(key->texts); i++)
        if (!json_text(json_member(value, key->texts[i]), ""))
            return false;
    return json_object_is_type(value, json_type_object);
}

bool record_check(json_object *record, struct error *error)
{
    array_each (key, keys)
        if (record && !is_sound(record, key))
            return refuse(error, REASON_RECORD_DAMAGED,
                          "the key \"%s\" of the ConfigMap %s/%s is missing or damaged; restore "
                          "that ConfigMap from a backup",
                          key->name, object_namespace(record), object_name(record));
    return true;
}

void record_put(json_object *record, const char *key, json_object *value)
{
    SCOPED_ARENA(arena);

    if (!json_equal(record_get(arena, record, key), value))
        json_set(record, text_format(arena, "data.%s", key),
                 value ? json_string(arena, json_print(arena, value)) : NULL);
}

const char *configuration_digest(struct arena *arena, json_object *setup, json_object *desired)
{
    return json_digest(arena, json_build(arena, "{setup: %p, url: %s, binding: %s}", setup,
                                         json_text(desired, "url"), json_text(desired, "binding")));
}

bool record_needs_migration(json_object *record)
{
    return record && !json_at(record, "data.layers");
}

static const char *host_served_plainly(json_object *instance, json_object *ingress)
{
    const char *url = json_text(instance, "status.url");

    if (text_starts_with(url, "http://"))
        return url + strlen("http://");
    return json_at(ingress, "spec.tls") ? NULL : host_of_ingress(ingress);
}

json_object *record_migrate(struct arena *arena, json_object *record, json_object *instance,
                            json_object *ingress)
{
    json_object *migrated = json_copy(arena, record);
    const char *profile = spec_profile_name(json_at(instance, "spec"));
    json_object *revision = json_member(json_at(record_get(arena, record, "released"), "inputs"),
                                        text_format(arena, "NextcloudProfile %s", profile));
    bool had_profile = revision && !text_starts_with(json_text(revision, ""), "built-in/");
    const char *host = host_served_plainly(instance, ingress);

    record_put(migrated, "layers",
               json_build(arena, "{profile: %s, fields: {}}", had_profile ? profile : NULL));
    record_put(migrated, "plainHttp", host ? json_build(arena, "{host: %s}", host) : NULL);
    return migrated;
}
