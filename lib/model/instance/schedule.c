/* Windows, ticks and requests. */
#include "lib/model/instance/schedule.h"

#include <stdlib.h>

#include "lib/base/crypto.h"
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"

#define DAY (24L * 3600)
#define OF_INSTANCE API_GROUP "/%s"
#define OF_CLAIM API_GROUP "/claim-%s"

/* The latest time not after `now` that lies `offset` into a period. */
static time_t latest(time_t now, long period, long offset)
{
    return now - ((now - offset) % period + period) % period;
}

struct window window_at(const char *start, time_t now)
{
    char *rest;

    if (!text_matches(start, "^([01]?[0-9]|2[0-3])(:[0-5][0-9])?$"))
        return (struct window){0};
    long offset = strtol(start, &rest, 10) * 3600;
    if (*rest)
        offset += strtol(rest + 1, NULL, 10) * 60;
    time_t opened = latest(now, DAY, offset);
    return (struct window){true, now - opened < WINDOW_SECONDS, opened, opened + DAY};
}

long tick_offset(const char *seed, long interval)
{
    SCOPED_ARENA(arena);
    return strtol(text_copy(arena, digest_text(arena, seed), 7), NULL, 16) % interval;
}

time_t tick_latest(const char *seed, long interval, time_t now)
{
    return latest(now, interval, tick_offset(seed, interval));
}

json_object *request_read(struct arena *arena, json_object *instance, const char *name)
{
    json_object *request =
        json_build(arena, "{instance: %s, claim: %s}",
                   object_annotation(instance, text_format(arena, OF_INSTANCE, name)),
                   object_annotation(instance, text_format(arena, OF_CLAIM, name)));
    return json_count(request) ? request : NULL;
}

bool request_is_new(json_object *now, json_object *seen)
{
    json_each_member (source, now)
        if (!json_equal(source.value, json_member(seen, source.key)))
            return true;
    return false;
}

void requests_pass_down(json_object *claim, json_object *instance)
{
    static const char *const names[] = {REQUEST_RECONCILE, REQUEST_CHECK_APPS, REQUEST_MAINTENANCE,
                                        REQUEST_ACCEPT_APPS};
    SCOPED_ARENA(arena);

    array_each (name, names)
        object_set_annotation(instance, text_format(arena, OF_CLAIM, *name),
                              object_annotation(claim, text_format(arena, OF_INSTANCE, *name)));
}
