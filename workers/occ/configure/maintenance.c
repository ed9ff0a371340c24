/* The maintenance tasks, and maintenance mode. */
#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "workers/occ/configure/configure.h"
#include "workers/status.h"

enum { TASK_SECONDS = 3600 };

bool maintenance_leave_own_mode(struct configuration *configuration)
{
    struct occ off = configuration->occ; /* its words outlast the status that follows */

    if (!json_flag(configuration->applied, "ownsMaintenanceMode", false) ||
        json_flag(configuration->state, "needsDbUpgrade", false))
        return true;
    if (json_flag(configuration->state, "maintenance", true) &&
        !(occ_run(&off, TEXTS("maintenance:mode", "--off")) &&
          configuration_read_state(configuration)))
        return false;
    if (json_flag(configuration->state, "maintenance", true))
        return occ_complain(&off, NO_REASON, "cannot end the operator's own maintenance mode");
    json_put(configuration->applied, "ownsMaintenanceMode", NULL);
    return configuration_save(configuration);
}

/* The repair is in maintenance mode while it runs, and would stay so if it were cut off. */
static bool repair(struct configuration *configuration, struct occ *occ, bool *ran_r)
{
    /* An administrator may have switched it on during the task before. */
    if (!configuration_read_state(configuration))
        return false;
    if (!json_flag(configuration->state, "maintenance", false))
        json_put(configuration->applied, "ownsMaintenanceMode",
                 json_boolean(occ->job->arena, true));
    if (!configuration_save(configuration))
        return false;
    *ran_r = occ_run(occ, TEXTS("maintenance:repair"));
    struct error trouble = occ->job->error;
    if (!configuration_read_state(configuration) || !maintenance_leave_own_mode(configuration))
        return false;
    occ->job->error = trouble;
    return true;
}

bool maintenance_run(struct configuration *configuration)
{
    static const char *const tasks[] = {"db:add-missing-indices", "maintenance:repair",
                                        "files:cleanup"};
    struct job *job = configuration->job;
    struct arena *arena = job->arena;
    json_object *results = json_build(arena, "[]");
    struct occ slow = configuration->occ;
    bool all_succeeded = true;

    slow.seconds = TASK_SECONDS;
    array_each (task, tasks) {
        bool ran = false;
        if (!text_equal(*task, "maintenance:repair"))
            ran = occ_run(&slow, TEXTS(*task));
        else if (!repair(configuration, &slow, &ran))
            return false;
        bool succeeded = ran && slow.exit_code == 0;
        json_append(results, json_build(arena, "{command: %s, succeeded: %p, message: %s}", *task,
                                        json_boolean(arena, succeeded),
                                        succeeded ? NULL
                                        : ran     ? occ_words(&slow)
                                                  : job->error.text));
        all_succeeded &= succeeded;
    }
    time_t now = time(NULL);
    json_put(configuration->applied, "maintainedAt", json_build(arena, "%ld", (long)now));
    json_put(configuration->status, "maintenance",
             json_build(arena, "{lastRunAt: %s, succeeded: %p, tasks: %p}",
                        timestamp_format(arena, now), json_boolean(arena, all_succeeded), results));
    if (all_succeeded)
        status_announce(job, "Normal", REASON_MAINTENANCE_DONE, "the maintenance tasks have run");
    else
        status_announce(job, "Warning", REASON_MAINTENANCE_FAILED,
                        "a task failed; see status.maintenance");
    return true;
}
