/* From the figures that PHP has printed to status fields. */
#include "lib/model/instance/health_check/readings.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/kube/object.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_wanted.h"

enum { TWO_TURNS_OF_CRON = 10 * 60 };

const char *readings_cron_stalled_at(struct arena *arena, json_object *instance, json_object *pod,
                                     json_object *cron, time_t now)
{
    time_t installed = json_integer(cron, "installedAt", 0);
    time_t last_run = json_integer(cron, "lastRun", 0);
    time_t since = last_run > 0 ? last_run : installed;
    /* As after a suspension or a restore, when the last run is old and nothing is wrong. */
    bool has_just_taken_over =
        installed < object_created(pod) && now - object_created(pod) < TWO_TURNS_OF_CRON;

    /* Without that condition, the instance has no cron. */
    if (!object_condition(instance, "CronHealthy") || text_equal(json_text(cron, "mode"), "none") ||
        since <= 0 || now - since < CRON_OVERDUE_MINUTES * 60L)
        return NULL;
    return has_just_taken_over ? json_text(instance, "status.health.cronStalledAt")
                               : timestamp_format(arena, since);
}

json_object *readings_usage(struct arena *arena, json_object *counted, json_object *probed,
                            time_t now)
{
    static const char *const figures[] = {"users", "activeUsers", "files", "bytes"};
    json_object *usage = json_build(arena, "{measuredAt: %s}", timestamp_format(arena, now));
    long free_bytes = json_integer(probed, "free", -1);

    array_each (name, figures) {
        long figure = json_integer(counted, *name, -1);
        if (figure < 0)
            return NULL;
        json_put(usage, *name, json_build(arena, "%ld", figure));
    }
    if (free_bytes >= 0)
        json_put(usage, "volumeBytesFree", json_build(arena, "%ld", free_bytes));
    return usage;
}

bool readings_show_other_apps(json_object *instance, const struct record *record,
                              json_object *listed)
{
    SCOPED_ARENA(arena);
    json_object *declared = json_at(occ_wanted_read(arena, record).apps, "declared");

    /* status.apps leaves that app out, but AppsHealthy waits for its return after an upgrade. */
    if (json_find(record->done.accepted, "", APP_OIDC) && apps_is_enabled(listed, APP_OIDC))
        return true;
    json_each_member (bucket, apps_compare(arena, declared, listed))
        if (!json_equal(bucket.value, json_member(json_at(instance, "status.apps"), bucket.key)))
            return true;
    return false;
}
