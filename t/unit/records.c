/* Records for the tests. */
#include "t/unit/records.h"

#include <string.h>

#include "t/unit/harness.h"

#define SOUND                                                                                  \
    "{format: '2', placement: {spec.database.type: sqlite}, images: {}, applied: {},"          \
    " version: {requested: stable, version: 90.0.1, image: 'nextcloud:90.0.1', chartVersion: " \
    "9.2.4}}"

json_object *record_config_map(struct arena *arena, const char *keys)
{
    json_object *data = json_build(arena, "{}");

    json_each_member (key, tree_over(SOUND, keys))
        if (key.value)
            json_put(data, key.key,
                     json_string(arena,
                                 text_or(json_text(key.value, ""), json_print(arena, key.value))));
    return json_build(arena, "{metadata: {namespace: 'a', name: 'b-record'}, data: %p}", data);
}

struct record record_with(struct arena *arena, const char *keys)
{
    struct record record;
    struct error error;

    expect(record_parse(arena, record_config_map(arena, keys), &record, &error));
    return record;
}

json_object *record_keys(struct arena *arena, const struct record *record)
{
    json_object *keys = json_build(arena, "{}");

    json_each_member (key, json_at(record_print(arena, record), "data")) {
        const char *text = json_text(key.value, "");
        struct error error;
        json_put(keys, key.key,
                 *text == '{' ? json_parse(arena, text, strlen(text), &error) : key.value);
    }
    return keys;
}
