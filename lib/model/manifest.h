/* A Helm release's manifest: YAML documents, each of them one object. */
#pragma once

#include "lib/base/json.h"

/*
 * An array of {apiVersion, kind, namespace, name, text}, without the documents that name no object.
 * `namespace` is absent where the document gives none. Each stays text for the API server to read,
 * whose YAML is Helm's and not ours. NULL is an empty manifest.
 */
json_object *manifest_split(struct arena *arena, const char *manifest);

/*
 * The fields that the API server does not know, as "a.b, c.d"; NULL if there are none. `words` are
 * its warnings as helm prints them, or its refusal of a server-side apply.
 */
const char *manifest_unknown_fields(struct arena *arena, const char *words);

/*
 * A manifest of the objects of two others, each once and with nothing but what names it. The items
 * of a List are among them.
 */
const char *manifest_outline(struct arena *arena, const char *one, const char *other);
