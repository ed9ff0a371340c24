/* From Nextcloud's JSON to a line that a person can read. */
#include "contrib/kubectl-nextcloud/logs/log_entry.h"

#include <string.h>

#include "lib/base/text.h"

static const struct level {
    const char *name;
    enum tone tone;
} levels[] = {
    {"debug", TONE_FAINT}, {"info", TONE_PLAIN}, {"warning", TONE_BUSY},
    {"error", TONE_BAD},   {"fatal", TONE_BAD},
};

static json_object *parse(struct arena *arena, const char *line)
{
    struct error is_plain_text;

    return *line == '{' ? json_parse(arena, line, strlen(line), &is_plain_text) : NULL;
}

/* Nextcloud writes "--" for what it does not know. */
static const char *known(json_object *entry, const char *path)
{
    const char *text = json_spelling(entry, path);

    return text_is_among(text, TEXTS("", "--")) ? NULL : text;
}

static const char *describe_exception(struct arena *arena, json_object *entry, const char *message)
{
    const char *class = known(entry, "exception.Exception");
    const char *own = text_or(known(entry, "exception.Message"), message);

    if (!class)
        return message;
    return text_format(arena, "%s%s%s: %s at %s:%s", text_equal(own, message) ? "" : message,
                       text_equal(own, message) ? "" : ": ", class, own,
                       text_or(known(entry, "exception.File"), "?"),
                       text_or(known(entry, "exception.Line"), "?"));
}

static const char *describe_request(struct arena *arena, json_object *entry)
{
    json_object *details = json_build(arena, "[]");
    const char *user = known(entry, "user"), *url = known(entry, "url");

    if (user)
        json_append(details, json_string(arena, text_format(arena, "user %s", user)));
    if (url)
        json_append(details,
                    json_string(arena, text_format(arena, "%s %s",
                                                   text_or(known(entry, "method"), "?"), url)));
    if (known(entry, "remoteAddr"))
        json_append(details,
                    json_string(arena, text_format(arena, "from %s", known(entry, "remoteAddr"))));
    return json_count(details) ? text_format(arena, " (%s)", json_join(arena, details, ", ")) : "";
}

struct log_entry log_entry_for_people(struct arena *arena, const char *line)
{
    json_object *entry = parse(arena, line);
    const char *message = json_text(entry, "message");
    long number = json_integer(entry, "level", -1);

    if (!message || number < 0 || number >= (long)COUNT_OF(levels))
        return (struct log_entry){TONE_PLAIN, "", line};
    return (struct log_entry){
        levels[number].tone,
        text_format(arena, "%s %-7s ", text_or(known(entry, "time"), "-"), levels[number].name),
        text_format(arena, "[%s] %s%s", text_or(known(entry, "app"), "-"),
                    describe_exception(arena, entry, message), describe_request(arena, entry))};
}

const char *log_entry_as_json(struct arena *arena, const char *line)
{
    json_object *entry = parse(arena, line);

    /* JSON allows these two between its tokens, where their escapes would not be valid. */
    if (entry)
        return strpbrk(line, "\t\r") ? json_print(arena, entry) : line;
    return json_print(arena, json_build(arena, "{message: %s}", line));
}
