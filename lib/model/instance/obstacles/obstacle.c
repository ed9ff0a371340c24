/* Quoting what Kubernetes says, and reading its refusals. */
#include "lib/model/instance/obstacles/obstacle.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

enum { LONGEST_QUOTE = 500, SHORTEST_ID = 16 };

/* Kubernetes passes on an event that keeps repeating once in five minutes. */
enum { REPEAT_SECONDS = 360 };

bool obstacle_is_reason(enum reason reason)
{
    static const enum reason reasons[] = {
        REASON_STORAGE_CLASS_NOT_FOUND, REASON_NO_DEFAULT_STORAGE_CLASS,
        REASON_VOLUME_NOT_BOUND,        REASON_VOLUME_NOT_MOUNTED,
        REASON_UNSCHEDULABLE,           REASON_POD_REFUSED,
        REASON_QUOTA_EXCEEDED,          REASON_IMAGE_PULL_FAILED,
        REASON_SECRET_NOT_FOUND,        REASON_SECRET_KEY_MISSING,
        REASON_CONFIG_MAP_NOT_FOUND,    REASON_CONTAINER_NOT_CREATED,
        REASON_OUT_OF_MEMORY,           REASON_POD_FAILING,
        REASON_DATABASE_UNREACHABLE};

    array_each (known, reasons)
        if (*known == reason)
            return true;
    return false;
}

const char *obstacle_quote(struct arena *arena, const char *message)
{
    char *line = text_format(arena, "%s", message), *to = line;

    text_make_one_line(line);
    for (const char *from = line; *from;) {
        size_t length = strspn(from, "0123456789abcdef-");
        if (length >= SHORTEST_ID) {
            *to++ = '*';
            from += length;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return text_trim(arena, text_shorten(arena, line, LONGEST_QUOTE));
}

static time_t last_seen(json_object *event)
{
    time_t time;

    return timestamp_parse(json_text(event, "lastTimestamp"), &time) ? time : object_created(event);
}

time_t obstacle_last_seen(json_object *events, const char *const *reasons)
{
    time_t newest = 0;

    json_each (event, events)
        if (text_is_among(json_text(event, "reason"), reasons) && last_seen(event) > newest)
            newest = last_seen(event);
    return newest;
}

/* Two causes that take turns would otherwise take turns in the status too. */
const char *obstacle_latest_event(json_object *events, const char *const *reasons)
{
    const char *const combined = "(combined from similar events): ";
    json_object *latest = NULL;
    time_t newest = obstacle_last_seen(events, reasons);

    json_each (event, events)
        if (text_is_among(json_text(event, "reason"), reasons) &&
            last_seen(event) + REPEAT_SECONDS > newest &&
            object_created(event) >= object_created(latest))
            latest = event;

    const char *message = json_text(latest, "message");
    return text_starts_with(message, combined) ? message + strlen(combined) : message;
}

const char *obstacle_explain_quota(struct arena *arena, const char *message)
{
    const char *lacking = strstr(message, "failed quota: ");
    const char *exceeded = strstr(message, "exceeded quota: ");

    if (lacking)
        return text_format(arena, "%s; set these resources", obstacle_quote(arena, lacking));
    if (!exceeded)
        return NULL;
    /* What is used changes with each pod of the namespace, and some may be other tenants'. */
    const char *used = strstr(exceeded, ", used: "), *limited = strstr(exceeded, ", limited: ");
    if (used && limited)
        exceeded = text_format(arena, "%.*s%.*s", (int)(used - exceeded), exceeded,
                               (int)strcspn(limited, ";"), limited);
    return text_format(arena, "%s; raise the quota, or ask for less",
                       obstacle_quote(arena, exceeded));
}

/* What comes before the cause has a new pod's name at each try. */
static const char *cause_of_refusal(const char *message)
{
    const char *const marker = "is forbidden: ";
    const char *forbidden = strstr(message, marker);

    return forbidden ? forbidden + strlen(marker)
                     : text_or(strstr(message, "admission webhook "), message);
}

struct obstacle obstacle_of_refusal(struct arena *arena, const char *whose, const char *message)
{
    if (!message)
        return (struct obstacle){0};
    const char *quota = obstacle_explain_quota(arena, message);
    const char *cause = text_or(quota, obstacle_quote(arena, cause_of_refusal(message)));

    return (struct obstacle){quota ? REASON_QUOTA_EXCEEDED : REASON_POD_REFUSED,
                             text_format(arena, "the cluster refuses %s: %s", whose, cause)};
}
