/* What counts as an image in a ConfigMap. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/model/instance/image.h"

#define BYTES(text) text, sizeof(text) - 1
#define PNG "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1"
#define SVG "<svg xmlns='http://www.w3.org/2000/svg'/>"

static const char *take(struct arena *arena, const char *name, const char *map, const char *value,
                        struct error *error)
{
    json_object *spec = json_build(arena, "{theming: {%s: {configMap: 'c', key: 'a.b'}}}", name);
    json_object *config_map = json_build(
        arena, "{metadata: {namespace: 'n', name: 'c'}, %s: {%s: %s}}", map, "a.b", value);

    return image_take(arena, json_element(image_references(arena, spec), 0), config_map, error);
}

TEST(an_image_arrives_unchanged_and_all_else_is_refused_by_name)
{
    static const struct {
        const char *story, *name, *bytes;
        size_t length;
        bool is_image;
    } rows[] = {
        {"PNG", "logo", BYTES(PNG), true},
        {"JPEG", "background", BYTES("\xff\xd8\xff\xe0"), true},
        {"GIF", "logo", BYTES("GIF89a"), true},
        {"WebP", "logo", BYTES("RIFF\0\0\0\0WEBPVP8 "), true},
        {"SVG", "logo", BYTES(SVG "\r\n"), true},
        {"ICO", "favicon", BYTES("\0\0\1\0\1"), true},
        {"ICO as a logo", "logo", BYTES("\0\0\1\0\1")},
        {"a sound", "logo", BYTES("RIFF\0\0\0\0WAVEfmt ")},
        {"a cut PNG", "logo", BYTES("\x89PNG\r\n\x1a\n")},
        {"base64", "logo", BYTES("iVBORw0KGgo=")},
        {"a page", "logo", BYTES("<html>" SVG)},
        {"nothing", "favicon", BYTES("")},
    };

    array_each (row, rows) {
        const char *encoded = base64_encode(arena, row->bytes, row->length);
        const char *image = take(arena, row->name, "binaryData", encoded, error);
        about(row->story);
        expect_text(outcome(image, error), row->is_image ? "ok" : "ImageInvalid");
        if (row->is_image)
            expect_text(image, encoded);
        else
            expect_mention(error->text, text_format(arena,
                                                    "spec.theming.%s names the key \"a.b\" of the "
                                                    "ConfigMap n/c",
                                                    row->name));
    }
    expect(!take(arena, "logo", "data", NULL, error));
    expect_mention(error->text, "no such key");
}

TEST(an_svg_may_begin_as_editors_save_it)
{
    static const struct example rows[] = {
        {SVG, SVG},
        {"\xef\xbb\xbf\r\n " SVG, SVG},
        {"\n<?xml version='1.0'?>" SVG, "<?xml version='1.0'?>" SVG},
        {"<!-- ours -->" SVG, "<?xml version=\"1.0\"?>\n<!-- ours -->" SVG},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(take(arena, "logo", "data", row->given, error),
                    base64_encode(arena, row->expected, strlen(row->expected)));
    }
}
