/* Finding an image in a ConfigMap, and telling it from what is none. */
#include "lib/model/instance/image.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/kube/object.h"
#include "lib/model/api/names.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define XML_DECLARATION "<?xml version=\"1.0\"?>\n"

enum { LONGEST_IMAGE = 1 << 20 }; /* that a Secret holds */

struct bytes {
    const char *start;
    size_t length;
};

json_object *image_references(struct arena *arena, json_object *effective)
{
    json_object *references = json_build(arena, "[]");

    for (const char *const *name = IMAGE_NAMES; *name; name++) {
        const char *field = text_format(arena, "theming.%s", *name);
        if (json_at(effective, field))
            json_append(references, json_build(arena, "{purpose: %s, field: %s, name: %p}", *name,
                                               field, json_at(effective, field)));
    }
    return references;
}

const char *image_copy_part(struct arena *arena, const char *name)
{
    return text_format(arena, PART_IMAGE("%s"), name);
}

static struct bytes bytes_under(struct arena *arena, json_object *config_map, const char *key)
{
    const char *text = json_text(json_member(json_at(config_map, "data"), key), "");
    const char *encoded = json_text(json_member(json_at(config_map, "binaryData"), key), "");
    struct bytes bytes = {text, text ? strlen(text) : 0};

    if (encoded)
        bytes.start = base64_decode(arena, encoded, &bytes.length);
    return bytes;
}

static bool has_at(struct bytes bytes, size_t offset, const char *mark, size_t length)
{
    return bytes.length > offset + length && memcmp(bytes.start + offset, mark, length) == 0;
}

#define HAS_AT(bytes, offset, mark) has_at(bytes, offset, mark, sizeof(mark) - 1)

static bool is_raster(struct bytes bytes)
{
    return HAS_AT(bytes, 0, "\x89PNG\r\n\x1a\n\0\0\0\rIHDR") || HAS_AT(bytes, 0, "\xff\xd8\xff") ||
           HAS_AT(bytes, 0, "GIF8") || (HAS_AT(bytes, 0, "RIFF") && HAS_AT(bytes, 8, "WEBP"));
}

static bool is_icon(struct bytes bytes)
{
    return HAS_AT(bytes, 0, "\0\0\1\0");
}

/* Nextcloud knows an SVG only by its first bytes, where editors put other things. NULL if none. */
static const char *as_svg(struct arena *arena, const char *text)
{
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text += strspn(text, " \t\r\n");
    if (!strstr(text, "<svg"))
        return NULL;
    if (text_starts_with(text, "<svg") || text_starts_with(text, "<?xml"))
        return text;
    return text_starts_with(text, "<!--") || text_starts_with(text, "<!DOCTYPE svg")
               ? text_format(arena, XML_DECLARATION "%s", text)
               : NULL;
}

static const char *take(struct arena *arena, struct bytes bytes, bool is_favicon,
                        struct error *error)
{
    if (!bytes.start) {
        error_set(error, REASON_IMAGE_INVALID, "it has no such key; add it");
        return NULL;
    }
    const char *svg = as_svg(arena, bytes.start);
    if (svg)
        bytes = (struct bytes){svg, strlen(svg)};
    if (!svg && !is_raster(bytes) && !(is_favicon && is_icon(bytes)))
        error_set(error, REASON_IMAGE_INVALID,
                  "that is no PNG, JPEG, GIF, WebP%s or SVG; add the image's file with kubectl "
                  "create configmap --from-file",
                  is_favicon ? ", ICO" : "");
    else if (bytes.length > LONGEST_IMAGE)
        error_set(error, REASON_IMAGE_INVALID, "that is larger than 1 MiB; use a smaller image");
    else
        return base64_encode(arena, bytes.start, bytes.length);
    return NULL;
}

const char *image_take(struct arena *arena, json_object *reference, json_object *config_map,
                       struct error *error)
{
    const char *key = text_or(json_text(reference, "name.key"), "");
    const char *image = take(arena, bytes_under(arena, config_map, key),
                             text_equal(json_text(reference, "purpose"), "favicon"), error);

    if (!image)
        error_add_context(error, "spec.%s names the key \"%s\" of the ConfigMap %s",
                          json_text(reference, "field"), key, object_key(arena, config_map));
    return image;
}
