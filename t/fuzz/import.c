/* What kubectl nextcloud import parses itself: config.php, dumps, and the names in an archive. */
#include "t/fuzz/harness.h"

#include "contrib/kubectl-nextcloud/import/config_php.h"
#include "contrib/kubectl-nextcloud/import/dump_filter.h"
#include "contrib/kubectl-nextcloud/import/layout.h"
#include "lib/base/buffer.h"

static bool collect(void *buffer, const char *bytes, size_t length, struct error *error)
{
    return !length || buffer_append(buffer, bytes, length);
}

static void filter_as(struct arena *arena, const char *type, const char *text, size_t length,
                      struct error *error)
{
    struct dump_facts facts = dump_facts_new(arena);
    struct buffer *loaded = buffer_new(arena, 2 * length);

    facts.type = type;
    struct dump_filter *filter = dump_filter_new(arena, &facts, collect, loaded);
    if (!dump_filter_feed(filter, text, length, error) || !dump_filter_finish(filter, error)) {
        require(is_presentable(error));
        return;
    }
    require(loaded->length == length);
    for (size_t i = 0; i < length; i++)
        require(loaded->bytes[i] == text[i] || loaded->bytes[i] == ' ');
}

FUZZ(import)
{
    const char *path = layout_clean(arena, text, error);

    require(path ? !text_matches(path, "^/|//|(^|/)\\.\\.?(/|$)") : is_presentable(error));
    require(config_php_read(arena, text, error) || is_presentable(error));
    filter_as(arena, "postgresql", text, length, error);
    filter_as(arena, "mysql", text, length, error);
}
