/* Reading a file that is compiled in. */
#include "lib/base/embed.h"

#include <stdlib.h>

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/base/yaml.h"

json_object *embed_read_yaml(struct arena *arena, const char *text)
{
    static struct arena *for_ever;
    static json_object *parsed; /* by the address of the text, which never changes */
    const char *key = text_format(arena, "%p", (const void *)text);
    struct error error;
    struct yaml yaml;

    if (!for_ever) {
        for_ever = arena_new();
        parsed = json_build(for_ever, "{}");
    }
    if (json_member(parsed, key))
        return json_copy(arena, json_member(parsed, key));
    if (!yaml_read(arena, "built-in data", text, &yaml, &error)) {
        log_error("bug: %s", error.text);
        abort();
    }
    json_put(parsed, key, yaml.root);
    return yaml.root;
}
