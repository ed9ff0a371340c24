/* Measuring the fields of a spec that its schema leaves unbounded. */
#include "lib/model/instance/spec_size.h"

#include <string.h>
#include <sys/param.h>

#include "lib/kube/intake.h"

/*
 * The record is a ConfigMap. It holds the settings and the values, and the settings' names again:
 * the old ones beside the new while they change. Helm's Secret is as large as the record, and
 * holds the values up to three times, in base64 after gzip.
 */
enum {
    RECORD_BYTES = 1 << 20,
    MAX_CONTENT_BYTES = 512 << 10,
    MAX_VALUES_BYTES = 256 << 10,
    MAX_NAMES_BYTES = 192 << 10,
};

struct size {
    size_t content; /* of the settings and the values together */
    size_t values, names;
};

static size_t printed_size(json_object *value)
{
    SCOPED_ARENA(arena);
    return value ? strlen(json_print(arena, value)) : 0;
}

static size_t size_of_names(json_object *map)
{
    size_t size = 0;

    json_each_member (member, map) {
        SCOPED_ARENA(arena);
        size += printed_size(json_string(arena, member.key)) + strlen(":true,");
    }
    return size;
}

static struct size measure(json_object *settings, json_object *values)
{
    struct size size = {.values = printed_size(values)};

    size.content = size.values + printed_size(settings);
    size.names =
        size_of_names(json_at(settings, "system")) + size_of_names(json_at(settings, "apps"));
    json_each_member (app, json_at(settings, "apps"))
        size.names += size_of_names(app.value);
    return size;
}

static struct size size_of_spec(json_object *spec)
{
    return measure(json_at(spec, "settings"), json_at(spec, "helm.values"));
}

static bool check_limits(struct size size, struct size had, struct error *error)
{
    if (size.content > MAX(had.content, MAX_CONTENT_BYTES))
        return refuse(error, REASON_TOO_LARGE,
                      "spec.settings and spec.helm.values together are larger than %d KiB, with "
                      "those of the template and the profile; shorten them",
                      MAX_CONTENT_BYTES >> 10);
    if (size.values > MAX(had.values, MAX_VALUES_BYTES))
        return refuse(error, REASON_TOO_LARGE,
                      "spec.helm.values is larger than %d KiB, with those of the template and the "
                      "profile; shorten it",
                      MAX_VALUES_BYTES >> 10);
    return size.names <= MAX(had.names, MAX_NAMES_BYTES) ||
           refuse(error, REASON_TOO_LARGE,
                  "the names in spec.settings together are larger than %d KiB, with those of the "
                  "template and the profile; set fewer",
                  MAX_NAMES_BYTES >> 10);
}

bool spec_size_check(json_object *spec, struct error *error)
{
    struct size size = size_of_spec(spec);

    return intake_check(json_at(spec, "helm.values"), "spec.helm.values", error) &&
           intake_check(json_at(spec, "settings.system"), "spec.settings.system", error) &&
           (size.content + size.names <= RECORD_BYTES ||
            check_limits(size, (struct size){0}, error));
}

bool spec_size_check_growth(json_object *effective, const struct record *record,
                            struct error *error)
{
    struct size had = record ? measure(json_at(record->wanted, "settings"), record->release.values)
                             : (struct size){0};

    return check_limits(size_of_spec(effective), had, error);
}
