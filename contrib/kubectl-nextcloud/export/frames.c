/* Cutting the stream into entries, and refusing a path that would lead out of an archive. */
#include "contrib/kubectl-nextcloud/export/frames.h"

#include <string.h>
#include <sys/param.h>

#include "lib/base/base64.h"
#include "lib/base/text.h"

enum { LONGEST_LINE = 32 << 10 };

static bool is_sound(const struct entry *entry)
{
    SCOPED_ARENA(arena);
    const char *enclosed = text_format(arena, "/%s/", entry->path);
    const char *top = text_copy(arena, entry->path, strcspn(entry->path, "/"));

    if (entry->size < 0 || (entry->type == ENTRY_FOLDER && entry->size > 0))
        return false;
    if (entry->type == ENTRY_DATABASE && text_equal(entry->path, ENTRY_DUMP))
        return true;
    return text_is_among(top, TEXTS("config", "data", "custom_apps", "themes")) &&
           !strstr(enclosed, "//") && !strstr(enclosed, "/./") && !strstr(enclosed, "/../");
}

static bool take_line(struct frames *frames, struct error *error)
{
    static const char *const types[] = {
        [ENTRY_FILE] = "file", [ENTRY_FOLDER] = "folder", [ENTRY_DATABASE] = "database"};
    SCOPED_ARENA(arena);
    char *rest = text_copy(arena, buffer_text(frames->line), frames->line->length);
    const char *type = strsep(&rest, " "), *size = strsep(&rest, " "), *mtime = strsep(&rest, " ");
    size_t length = 0;
    struct entry entry = {.path = rest ? base64_decode(arena, rest, &length) : NULL};

    frames->has_ended = text_equal(buffer_text(frames->line), "end");
    if (frames->has_ended)
        return true;
    if (!entry.path || strlen(entry.path) != length || !text_to_integer(size, &entry.size) ||
        !text_to_integer(mtime, &entry.mtime))
        return fail(error, "the pod has sent \"%.200s\" in place of a file", frames->line->bytes);
    if (text_is_among(type, TEXTS("lost", "special")))
        return frames->omit(frames->context,
                            text_equal(type, "lost") ? OMISSION_LOST : OMISSION_SPECIAL, entry.path,
                            error);
    while (entry.type < COUNT_OF(types) && !text_equal(type, types[entry.type]))
        entry.type++;
    if (entry.type == COUNT_OF(types) || !is_sound(&entry))
        return fail(error, "\"%.400s\" can be no entry of an archive", entry.path);
    frames->left = (size_t)entry.size;
    return frames->sink.begin(frames->sink.context, &entry, error);
}

/* Returns how many bytes it has used, or 0 on failure. */
static size_t feed_line(struct frames *frames, const char *bytes, size_t length,
                        struct error *error)
{
    const char *end = memchr(bytes, '\n', length);
    size_t used = end ? (size_t)(end - bytes) : length;

    if (frames->has_ended || !buffer_append(frames->line, bytes, used))
        return fail(error, "the pod has sent something that is no file");
    if (!end)
        return used;
    if (!take_line(frames, error))
        return 0;
    buffer_clear(frames->line);
    return used + 1;
}

bool frames_feed(struct arena *arena, struct frames *frames, const char *bytes, size_t length,
                 struct error *error)
{
    if (!frames->line)
        frames->line = buffer_new(arena, LONGEST_LINE);
    for (size_t used; length > 0; bytes += used, length -= used) {
        used = MIN(length, frames->left);
        frames->left -= used;
        if (used > 0 ? !frames->sink.write(frames->sink.context, bytes, used, error)
                     : !(used = feed_line(frames, bytes, length, error)))
            return false;
    }
    return true;
}
