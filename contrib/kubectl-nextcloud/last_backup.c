/* Judging by the schedule and not by age alone, since a weekly backup may well be six days old. */
#include "contrib/kubectl-nextcloud/last_backup.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/kube/object.h"

/* Instances take turns, so one that is due may rightly wait for hours. */
enum { GRACE_SECONDS = 12 * 3600 };

json_object *last_backup_summarize(struct arena *arena, json_object *subject)
{
    json_object *healthy = object_condition(subject, "BackupsHealthy");
    json_object *status = json_at(subject, "status.backups");

    if (!healthy)
        return NULL;
    return json_build(
        arena, "{failing: %p, reason: %s, message: %s, since: %s, lastSuccessAt: %s, nextAt: %s}",
        json_boolean(arena, text_equal(json_text(healthy, "status"), "False")),
        json_text(healthy, "reason"), json_text(healthy, "message"), json_text(status, "since"),
        json_text(status, "lastSuccessAt"), json_text(status, "nextAt"));
}

static bool is_long_past(const char *timestamp, time_t now)
{
    time_t then;
    return timestamp_parse(timestamp, &then) && now - then > GRACE_SECONDS;
}

enum backup_verdict last_backup_judge(json_object *backups, time_t now)
{
    const char *last = json_text(backups, "lastSuccessAt"), *next = json_text(backups, "nextAt");

    if (!backups)
        return VERDICT_OFF;
    if (json_flag(backups, "failing", false))
        return VERDICT_FAILING;
    if (is_long_past(text_or(last, json_text(backups, "since")), now) &&
        (!next || is_long_past(next, now)))
        return VERDICT_OVERDUE;
    return last ? VERDICT_CURRENT : VERDICT_NONE_YET;
}

struct cell last_backup_cell(struct arena *arena, json_object *backups, time_t now)
{
    static const struct cell remarks[] = {
        [VERDICT_FAILING] = {", failing", TONE_BAD},
        [VERDICT_OVERDUE] = {", overdue", TONE_BAD},
        [VERDICT_NONE_YET] = {" yet", TONE_BUSY},
        [VERDICT_CURRENT] = {"", TONE_GOOD},
    };
    const char *last = json_text(backups, "lastSuccessAt");
    const struct cell *remark = &remarks[last_backup_judge(backups, now)];

    if (!backups)
        return (struct cell){"off", TONE_FAINT};
    return (struct cell){
        text_format(arena, "%s%s", last ? screen_age(arena, last, now) : "none", remark->text),
        remark->tone};
}

const char *last_backup_explain(struct arena *arena, json_object *backups, time_t now)
{
    enum backup_verdict verdict = last_backup_judge(backups, now);
    const char *last = json_text(backups, "lastSuccessAt"), *next = json_text(backups, "nextAt");
    const char *past =
        last ? text_format(arena, "last %s ago", screen_age(arena, last, now)) : "none yet";

    if (verdict == VERDICT_OFF)
        return "off; an administrator can switch them on with backups.data";
    if (verdict == VERDICT_FAILING) {
        char *line = text_format(arena, "%s; failing (%s): %s", past,
                                 text_or(json_text(backups, "reason"), "?"),
                                 text_or(json_text(backups, "message"), ""));
        text_make_one_line(line);
        return line;
    }
    if (verdict == VERDICT_OVERDUE)
        return text_format(arena, "%s; overdue%s%s", past, next ? " since " : "",
                           text_or(next, ""));
    return next ? text_format(arena, "%s; next due at %s", past, next) : past;
}
