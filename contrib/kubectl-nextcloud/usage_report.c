/* From status.usage to a table, CSV or a line. */
#include "contrib/kubectl-nextcloud/usage_report.h"

#include "contrib/kubectl-nextcloud/csv.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/summary.h"
#include "contrib/kubectl-nextcloud/table.h"
#include "lib/kube/object.h"
#include "lib/model/api/names.h"

#define NOT_MEASURED "not measured yet"

/* Programs read these by position, so a new one goes last. */
static const char *const columns[] = {
    "namespace",   "name",  "kind",  "title",           "url",        "phase", "measured", "users",
    "activeUsers", "files", "bytes", "volumeBytesFree", "measuredAt", "claim"};

json_object *usage_report_item(struct arena *arena, json_object *subject)
{
    json_object *usage = json_at(subject, "status.usage");
    json_object *item = json_pick(arena, summary_of(arena, subject, NULL),
                                  TEXTS("kind", "namespace", "name", "url", "phase"));
    const char *claim = subject_kind(subject) == KIND_CLAIM
                            ? object_key(arena, subject)
                            : object_annotation(subject, ANNOTATION_CLAIM);

    json_put(item, "claim", json_string(arena, claim));
    json_put(item, "title", json_at(subject, "spec.theming.name"));
    json_put(item, "measured", json_boolean(arena, json_at(usage, "measuredAt")));
    return json_merge(arena, item, usage);
}

static const char *size_at(struct arena *arena, json_object *usage, const char *field)
{
    return json_at(usage, field) ? screen_size(arena, json_integer(usage, field, 0)) : NULL;
}

static const char *age_of(struct arena *arena, json_object *usage, time_t now)
{
    const char *measured = json_text(usage, "measuredAt");

    return measured ? text_format(arena, "%s ago", screen_age(arena, measured, now)) : NOT_MEASURED;
}

void usage_report_show_table(struct screen *screen, json_object *items, bool has_headings,
                             time_t now)
{
    SCOPED_ARENA(arena);
    struct table table = table_new(arena);

    if (has_headings && json_count(items) > 0)
        table_add_headings(&table, TEXTS("TENANT", "NAME", "PHASE", "USERS", "ACTIVE", "FILES",
                                         "SIZE", "FREE", "MEASURED"));
    json_each (item, items) {
        const char *phase = json_text(item, "phase");
        table_add(&table, {json_text(item, "namespace")}, {summary_name(arena, item)},
                  {phase, summary_tone(phase)}, {json_spelling(item, "users")},
                  {json_spelling(item, "activeUsers")}, {json_spelling(item, "files")},
                  {size_at(arena, item, "bytes")}, {size_at(arena, item, "volumeBytesFree")},
                  {age_of(arena, item, now)});
    }
    table_print(&table, screen, "");
}

void usage_report_show_csv(struct screen *screen, json_object *items, bool has_headings)
{
    SCOPED_ARENA(arena);
    const char *cells[COUNT_OF(columns)];

    if (has_headings)
        screen_lines(screen, csv_line(arena, columns, COUNT_OF(columns)));
    json_each (item, items) {
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            cells[i] = json_spelling(item, columns[i]);
        screen_lines(screen, csv_line(arena, cells, COUNT_OF(cells)));
    }
}

const char *usage_report_explain(struct arena *arena, json_object *usage, time_t now)
{
    const char *left = size_at(arena, usage, "volumeBytesFree");

    if (!json_at(usage, "measuredAt"))
        return NOT_MEASURED;
    return text_format(
        arena, "users: %s (%s active), files: %s (%s)%s; measured %s",
        text_or(json_spelling(usage, "users"), "?"),
        text_or(json_spelling(usage, "activeUsers"), "?"),
        text_or(json_spelling(usage, "files"), "?"), text_or(size_at(arena, usage, "bytes"), "?"),
        left ? text_format(arena, ", free: %s", left) : "", age_of(arena, usage, now));
}
