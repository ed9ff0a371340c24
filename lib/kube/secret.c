/* Decoding a Secret's value as text. */
#include "lib/kube/secret.h"

#include <string.h>

#include "lib/base/base64.h"

const char *secret_value(struct arena *arena, json_object *secret, const char *key)
{
    const char *encoded = json_text(json_member(json_at(secret, "data"), key), "");
    size_t length = 0;
    const char *value = encoded ? base64_decode(arena, encoded, &length) : NULL;

    return value && strlen(value) == length ? value : NULL;
}
