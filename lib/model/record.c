/* Reading and writing an instance's record. */
#include "lib/model/record.h"

#include <string.h>

#include "lib/base/json_tree.h"
#include "lib/base/text.h"

json_object *record_get(struct arena *arena, json_object *record, const char *key)
{
    const char *text = json_text(json_at(record, "data"), key);
    struct error counts_as_absent;

    return text ? json_parse(arena, text, strlen(text), &counts_as_absent) : NULL;
}

void record_put(json_object *record, const char *key, json_object *value)
{
    SCOPED_ARENA(arena);

    if (!json_equal(record_get(arena, record, key), value))
        json_set(record, text_format(arena, "data.%s", key),
                 json_string(arena, json_print(arena, value)));
}

const char *configuration_digest(struct arena *arena, json_object *setup, json_object *desired)
{
    return json_digest(arena, json_build(arena, "{setup: %p, url: %s, binding: %s}", setup,
                                         json_text(desired, "url"), json_text(desired, "binding")));
}
