/* Which spares a pool makes and which it lets go. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/model/pool/spare.h"
#include "lib/model/pool/stock.h"

/* Oldest first. R is ready and s is starting; O and o are the same, outdated. A dash is doomed. */
TEST(decisions)
{
    static const struct {
        const char *before;
        size_t wanted;
        const char *after;
        size_t made;
    } rows[] = {
        {"", 3, "", 3},         {"Rs", 3, "Rs", 1},     {"RR", 2, "RR", 0}, {"RRR", 2, "RR-", 0},
        {"sRs", 1, "-R-", 0},   {"RsOo", 0, "----", 0}, {"OO", 2, "OO", 2}, {"OOss", 2, "OOss", 0},
        {"OORs", 2, "-ORs", 0}, /* or the oldest could outlive all of its successors */
        {"OORR", 2, "--RR", 0}, {"o", 1, "-", 1},
    };

    array_each (row, rows) {
        char *after = text_format(arena, "%s", row->before);
        size_t count = strlen(after);
        struct spare *spares = arena_alloc(arena, count * sizeof *spares);
        for (size_t i = 0; i < count; i++)
            spares[i] =
                (struct spare){.ready = strchr("RO", after[i]), .outdated = strchr("Oo", after[i])};
        about(row->before);
        expect_number(stock_count_missing(spares, count, row->wanted), row->made);
        for (size_t i = 0; i < count; i++)
            if (spares[i].doomed)
                after[i] = '-';
        expect_text(after, row->after);
    }
}

TEST(only_a_sound_record_shows_that_a_spare_is_unused)
{
    static const struct {
        const char *spare, *record;
        bool may_hold_data;
    } rows[] = {
        {"{}", "{}", false},
        {"{}", "{data: {applied: '{\"inUse\":true}'}}", true},
        {"{}", "{data: {applied: '{\"inUse\":tr'}}", true},
        {"{status: {conditions: [{type: Ready, reason: RecordLost}]}}", NULL, true},
        {"{status: {conditions: [{type: Configured, reason: VolumeInUse}]}}", "{}", true},
        {"{}", NULL, false},
    };
    const char *sound =
        "{metadata: {namespace: n, name: r}, data: {images: '{}', applied: '{}',"
        " placement: '{\"spec.database.type\":\"sqlite\"}', version: "
        "'{\"requested\":\"1\",\"version\":\"1\",\"image\":\"i\",\"chartVersion\":\"1\"}'}}";

    array_each (row, rows) {
        about(text_format(arena, "%s and %s", row->spare, text_or(row->record, "no record")));
        expect_number(spare_may_hold_data(tree(row->spare),
                                          row->record ? tree_over(sound, row->record) : NULL),
                      row->may_hold_data);
    }
}
