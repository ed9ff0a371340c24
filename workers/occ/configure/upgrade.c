/* The configure job's part in an upgrade: before a step, and after it. */
#include "lib/base/json_tree.h"
#include "lib/base/log.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "workers/occ/configure/configure.h"
#include "workers/status.h"

enum { UPGRADE_SECONDS = 4 * 3600, MOST_ATTEMPTS = 3 };

void upgrade_note_apps(struct configuration *configuration, json_object *listed)
{
    json_object *buckets =
        apps_compare(configuration->job->arena, apps_wanted(configuration), listed);

    if (json_at(configuration->applied, "prepared") && !configuration_is_upgrading(configuration))
        json_set(configuration->applied, "prepared.missing", json_at(buckets, "missing"));
}

/* Made anew at every look, because a step may have to wait long after the first. */
bool upgrade_prepare(struct configuration *configuration)
{
    struct job *job = configuration->job;
    const char *next = json_text(job->object, "status.desired.next");
    json_object *listed = next ? apps_list(configuration) : NULL;

    if (next && !listed)
        return false;
    json_put(configuration->applied, "prepared",
             next ? json_build(job->arena, "{version: %s, maintenance: %p, turn: %s}", next,
                               json_at(configuration->state, "maintenance"),
                               json_text(job->object, "status.desired.turn"))
                  : NULL);
    upgrade_note_apps(configuration, listed);
    return true;
}

bool upgrade_complete_database(struct configuration *configuration)
{
    struct job *job = configuration->job;
    json_object *applied = configuration->applied;
    long attempts = json_integer(applied, "prepared.attempts", 0);
    struct occ slow = configuration->occ;

    if (!configuration_is_upgrading(configuration) ||
        !json_flag(configuration->state, "needsDbUpgrade", false))
        return true;
    if (attempts >= MOST_ATTEMPTS)
        return refuse(&job->error, REASON_UPGRADE_FAILED,
                      "occ upgrade failed %ld times (%s); mend that, then run occ upgrade and occ "
                      "maintenance:mode --off with a NextcloudCommand",
                      attempts, text_or(json_text(applied, "prepared.error"), "it was cut off"));

    /* occ leaves maintenance mode as it finds it, and a killed upgrade has left it on. */
    if (!json_flag(applied, "prepared.maintenance", false))
        json_put(applied, "ownsMaintenanceMode", json_boolean(job->arena, true));
    json_set(applied, "prepared.attempts", json_build(job->arena, "%ld", attempts + 1));
    slow.seconds = UPGRADE_SECONDS;
    log_info("the upgrade was cut off; finishing it");
    if (!configuration_save(configuration) || !occ_run(&slow, TEXTS("upgrade")))
        return false;
    if (slow.exit_code == 0)
        return configuration_read_state(configuration);
    json_set(applied, "prepared.error", json_string(job->arena, occ_words(&slow)));
    return configuration_save(configuration) &&
           occ_complain(&slow, NO_REASON, "cannot finish the upgrade");
}

/* An app that was missing before the upgrade is not its doing, and does not hold it up. */
static json_object *left_behind(struct configuration *configuration, json_object *listed)
{
    struct arena *arena = configuration->job->arena;
    json_object *ids = json_build(arena, "[]");

    json_each_member (app, apps_wanted(configuration))
        if (json_flag(app.value, "", true) && !apps_is_enabled(listed, app.key))
            json_append(ids, json_string(arena, app.key));
    return apps_without(arena, ids, json_at(configuration->applied, "prepared.missing"));
}

static void report_left_behind(struct configuration *configuration, json_object *ids, bool accepted)
{
    struct job *job = configuration->job;
    const char *message =
        text_format(job->arena, "the upgrade left these apps disabled: %s; %s",
                    json_join(job->arena, ids, ", "),
                    accepted ? "that has been accepted"
                             : "they are tried again, until the annotation " API_GROUP
                               "/" REQUEST_ACCEPT_APPS " accepts it");

    if (!json_at(configuration->applied, "unconverged"))
        status_announce(job, "Warning", REASON_POST_UPGRADE_APPS_DISABLED, message);
    status_set_condition(job, configuration->status, "AppsHealthy", "False",
                         REASON_POST_UPGRADE_APPS_DISABLED, message);
}

bool upgrade_converge_apps(struct configuration *configuration)
{
    struct job *job = configuration->job;
    json_object *applied = configuration->applied;
    struct occ slow = configuration->occ;
    bool accepted = json_at(applied, "unconverged") &&
                    request_is_new(request_read(job->arena, job->object, REQUEST_ACCEPT_APPS),
                                   json_at(applied, "requests." REQUEST_ACCEPT_APPS));

    /* What these two achieve is not judged by their exit codes, but read from the list. */
    slow.seconds = UPGRADE_SECONDS;
    if (!occ_run(&slow, TEXTS("app:update", "--all")) ||
        (!json_at(applied, "unconverged") && !occ_run(&slow, TEXTS("db:add-missing-indices"))))
        return false;
    json_object *listed = apps_enforce(configuration);
    if (!listed)
        return false;

    json_object *behind = left_behind(configuration, listed);
    if (!json_at(applied, "unconverged"))
        json_put(applied, "retry", NULL); /* a repair's back-off is not the upgrade's */
    if (json_count(behind) > 0)
        report_left_behind(configuration, behind, accepted);
    if (json_count(behind) > 0 && !accepted) {
        json_put(applied, "unconverged", behind);
        apps_retry_later(configuration);
    } else {
        json_put(applied, "version", json_at(job->object, "status.desired.version"));
        json_put(applied, "accepted", json_count(behind) ? behind : NULL);
        json_put(applied, "unconverged", NULL);
        json_put(applied, "prepared", NULL);
        json_put(applied, "retry", NULL);
        status_announce(job, "Normal", REASON_UPGRADED,
                        text_format(job->arena, "it runs %s", json_text(applied, "version")));
    }
    apps_report(configuration, listed);
    return true;
}
