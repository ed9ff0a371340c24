/* A table for each state that some place has. */
#include "contrib/kubectl-nextcloud/erase/receipt.h"

#include "contrib/kubectl-nextcloud/erase/place.h"
#include "contrib/kubectl-nextcloud/table.h"
#include "lib/base/text.h"

static const struct section {
    const char *state, *before, *after;
    enum tone tone;
} sections[] = {
    {STATE_ERASED, "Already erased:", "Erased, and checked:", TONE_GOOD},
    {STATE_PENDING, "To be erased:", "Not erased yet:", TONE_BAD},
    {STATE_UNKNOWN, "Cannot be checked:", "Not checked:", TONE_BUSY},
    {STATE_KEPT, "To be left:", "Left:", TONE_BUSY},
};

json_object *receipt_of(struct arena *arena, json_object *journal, const char *finished_at)
{
    json_object *places = json_at(journal, "places"), *shown = json_build(arena, "[]");
    bool is_complete = place_count(places, STATE_PENDING) + place_count(places, STATE_UNKNOWN) == 0;

    json_each (place, places)
        json_append(
            shown, json_pick(arena, place,
                             TEXTS("kind", "name", "server", "holds", "state", "why", "erasedAt")));
    return json_build(arena,
                      "{tenant: %s, startedAt: %s, finishedAt: %s, complete: %p, places: %p}",
                      json_text(journal, "tenant"), json_text(journal, "startedAt"), finished_at,
                      finished_at ? json_boolean(arena, is_complete) : NULL, shown);
}

static void show_section(struct screen *screen, json_object *receipt, const struct section *section)
{
    SCOPED_ARENA(arena);
    struct table table = table_new(arena);

    json_each (place, json_at(receipt, "places"))
        if (place_is(place, section->state))
            table_add(&table, {json_text(place, "kind")}, {json_text(place, "name")},
                      {text_or(json_text(place, "erasedAt"),
                               text_or(json_text(place, "why"), json_text(place, "holds")))});
    if (json_count(table.rows) == 0)
        return;
    screen_line(screen, section->tone, "%s",
                json_at(receipt, "finishedAt") ? section->after : section->before);
    table_print(&table, screen, "  ");
}

void receipt_show(struct screen *screen, json_object *receipt)
{
    const char *tenant = json_text(receipt, "tenant"), *end = json_text(receipt, "finishedAt");

    if (end)
        screen_line(screen, TONE_STRONG, "Receipt for the erasure of %s, from %s to %s", tenant,
                    text_or(json_text(receipt, "startedAt"), end), end);
    else
        screen_line(screen, TONE_STRONG, "The data of %s lies in these places.", tenant);
    array_each (section, sections)
        show_section(screen, receipt, section);
}
