/* The small parsers: of time, sizes, versions, commands, addresses, and what occ prints. */
#include "t/fuzz/harness.h"

#include <math.h>

#include "lib/base/base64.h"
#include "lib/base/duration.h"
#include "lib/base/timestamp.h"
#include "lib/kube/quantity.h"
#include "lib/model/application/source.h"
#include "lib/model/instance/command.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/pin.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/version_map.h"

FUZZ(durations)
{
    double seconds, sum;

    if (!duration_parse(text, &seconds))
        return;
    require(seconds >= 0 && seconds <= 100 * 365 * 86400.0);
    bool is_bare = strspn(text, "0123456789") == strlen(text);
    if (duration_parse(text_format(arena, "1h%s%s", text, is_bare ? "s" : ""), &sum))
        require(fabs(sum - 3600 - seconds) < 0.001);
    else
        require(seconds + 3600 >= 100 * 365 * 86400.0);
}

FUZZ(times)
{
    const time_t now = 1800000000;
    struct window window = schedule_window_at(text, now);
    time_t time, again;

    if (window.exists)
        require(window.opened <= now && now < window.next && window.next - window.opened == 86400);
    /* An offset can lead out of the years that have four digits. */
    if (timestamp_parse(text, &time) && time >= 0 && time < 100 * now)
        require(timestamp_parse(timestamp_format(arena, time), &again) && again == time);
}

FUZZ(quantities)
{
    double bytes = quantity_bytes(text);

    require(bytes >= 0);
    require(quantity_bytes(text_format(arena, "%s ", text)) == 0);
    if (bytes > 0)
        require(quantity_bytes(text_format(arena, "1%s", text)) >= bytes);
}

/* What was asked for at first, what is asked for now, and then the version map's keys. */
FUZZ(versions)
{
    const char *first = next_line(arena, &text), *second = next_line(arena, &text);
    json_object *map = json_build(arena, "{spec: {versions: {}}}");

    while (*text)
        json_put(json_at(map, "spec.versions"), next_line(arena, &text), json_build(arena, "{}"));
    const struct pin *pinned = pin_request(arena, NULL, first, map, error);
    const struct pin *pin = pinned ? pin_request(arena, pinned, second, map, error) : NULL;
    if (!pin) {
        require(error->reason && is_presentable(error));
        return;
    }
    const char *version = pin->current.version, *target = pin->target;
    const char *newer = version_map_newer_patch(arena, map, version);
    require(text_equal(version, pinned->current.version));
    require(!newer || strverscmp(newer, version) > 0);
    /* The way that was accepted can be walked, and never leads back. */
    while (pin->target) {
        pin = pin_step(arena, pin, target, map, error);
        require(pin && strverscmp(pin->current.version, version) >= 0);
        version = pin->current.version;
    }
    require(!target || text_equal(version, target));
}

FUZZ(arguments)
{
    json_object *words = command_split(arena, text);
    json_object *commands = command_arguments(arena, json_build(arena, "[%s]", text), error);

    require(commands || (error->reason && is_presentable(error)));
    if (!words) {
        require(!commands && strpbrk(text, "'\""));
        return;
    }
    require(json_equal(command_split(arena, command_line(arena, words)), words));
    require(
        json_equal(command_arguments(arena, json_build(arena, "[%p]", words), error), commands));
}

FUZZ(occ)
{
    json_object *said = occ_output_json(arena, text);
    const char *gist = occ_output_gist(arena, text, "");
    const char *snippet = command_snippet(arena, text, length, 64, false);

    require(is_one_line(gist) && strlen(gist) < 500);
    require(!strstr(occ_output_gist(arena, text_format(arena, "%sStack trace: KEY", text), ""),
                    "KEY") ||
            strstr(text, "KEY"));
    require(is_utf8(snippet) && strlen(snippet) <= 64);
    if (!said)
        return;
    const char *with_warning = text_format(arena, "PHP Warning: {a}\n%s\nDone\n", text);
    require(text_equal(json_print(arena, occ_output_json(arena, with_warning)),
                       json_print(arena, said)));
    require(occ_output_check_status(said, error) ? json_flag(said, "installed", false)
                                                 : is_presentable(error));
    if (apps_list_is_sound(said)) {
        size_t count = 0;
        json_each_member (bucket, apps_compare(arena, json_build(arena, "{files: true}"), said))
            count += json_count(bucket.value);
        require(count == 1);
    }
}

FUZZ(text)
{
    char *line = text_copy(arena, text, length), *printable = text_copy(arena, text, length);
    size_t decoded_length;

    text_make_one_line(line);
    require(is_one_line(line));
    text_make_printable(printable, length);
    require(is_utf8(printable) && strlen(printable) == length);
    require(!is_one_line(text) || strchr(text, 0x7f) || text_starts_with(printable, text));

    const char *shortened = text_shorten(arena, printable, length / 2);
    require(is_utf8(shortened) && text_starts_with(printable, shortened));
    require(strlen(shortened) <= length / 2 && strlen(shortened) + 3 >= length / 2);

    const char *decoded = base64_decode(arena, base64_encode(arena, text, length), &decoded_length);
    require(decoded && decoded_length == length && memcmp(decoded, text, length) == 0);
    require(!base64_decode(arena, text, &decoded_length) || decoded_length <= length);
}

/* Where a definition says that a chart is. */
FUZZ(source)
{
    json_object *source = json_parse(arena, text, length, error);

    if (!source_check(source, error)) {
        require(error->reason && is_presentable(error));
        return;
    }
    const char *const *arguments = TEXTS("helm.url", "helm.chartName", "helm.chartVersion",
                                         "git.remote", "git.ref.branch", "git.ref.commit");
    for (; *arguments; arguments++) {
        const char *argument = text_or(json_text(source, *arguments), "");
        require(*argument != '-' && *argument != '/' && !text_starts_with(argument, "file:"));
    }
    const char *url = json_text(source, "helm.url");
    require(!url || (*source_url_host(arena, url) && !strchr(source_url_host(arena, url), '@')));
}

/* What git says is in a commit. */
FUZZ(listing)
{
    const char *with_more = text_format(arena, "%s100644 blob 0 1073741825\tlarge\n", text);

    if (source_check_listing(text, error))
        require(!source_check_listing(with_more, error));
    require(is_presentable(error));
}

/* A spec's field that names a Secret, then that Secret's keys and values, one a line. */
FUZZ(secret)
{
    json_object *reference = json_build(arena, "{field: %s}", next_line(arena, &text));
    json_object *secret = json_build(arena, "{metadata: {name: 'a'}, data: {}}");
    json_object *effective = json_build(arena, "{}");

    while (*text) {
        const char *key = next_line(arena, &text), *value = next_line(arena, &text);
        json_put(json_at(secret, "data"), key,
                 json_string(arena, base64_encode(arena, value, strlen(value))));
    }
    json_object *values = reference_values(arena, reference, effective, secret, error);
    const char *host = json_text(values, "serverHost");
    long port;

    require(values || (error->reason && is_presentable(error)));
    if (host)
        require(*host && *host != '-' && !strpbrk(host, " /@\"'") &&
                text_to_integer(json_text(values, "serverPort"), &port) && port <= 65535);
}
