/* When a restart may begin, when it is over, and when its change is to blame. */
#include "lib/model/instance/restart.h"

#include "lib/model/api/names.h"

enum restart_admission restart_admit(const struct restart_request *request)
{
    if (request->operation_in_force)
        return RESTART_WAITS_FOR_OPERATION;
    if (request->is_own)
        return RESTART_ADMITTED;
    /* Such a spare must stay ready until its successor is, or the pool would run dry. */
    if (request->is_replaced)
        return RESTART_LEFT_TO_POOL;
    if (request->is_halted)
        return RESTART_HALTED;
    /* By then the change may be halted. But its backups go on, and need today's logins. */
    if (request->is_suspended && !request->changes_logins)
        return RESTART_WAITS_FOR_RESUME;
    /* One that serves nobody has nothing to lose, and the change may be its cure. */
    if (!request->has_pod || request->has_paused)
        return RESTART_ADMITTED;
    /* Helm would wait for a command to end, and hold a slot all that time. */
    if (!request->has_slot)
        return request->command_is_running ? RESTART_WAITS_FOR_COMMAND : RESTART_WAITS_FOR_SLOT;
    /* A step may have waited long for its slot, and an admin may have begun to work meanwhile. */
    return request->lacks_last_look ? RESTART_WAITS_FOR_LAST_LOOK : RESTART_ADMITTED;
}

static bool only_awaits_occ(const struct verdict *health)
{
    return health->reason == REASON_WAITING_FOR_CONFIGURATION;
}

bool restart_was_healthy(const struct restart_request *request, const struct verdict *health,
                         bool before)
{
    if (request->is_own)
        return false;
    return health->phase == PHASE_READY || only_awaits_occ(health) || (request->has_slot && before);
}

bool restart_has_begun(json_object *instance, const char *release)
{
    const char *achieved = json_text(instance, "status.achieved.release");

    return !achieved || text_is_among(achieved, TEXTS(RELEASE_CHANGING, release));
}

enum restart_outcome restart_judge(const struct restart_facts *facts)
{
    const struct verdict *health = &facts->health;
    bool failed =
        health->phase == PHASE_FAILED && (!facts->awaits_registry || facts->step_has_failed);

    if (facts->is_not_recorded)
        return facts->is_overdue ? RESTART_OVER : RESTART_UNDER_WAY;
    if (health->phase == PHASE_READY || health->phase == PHASE_SUSPENDED || facts->is_suspended)
        return RESTART_OVER;
    if (!failed && !facts->is_overdue)
        return RESTART_UNDER_WAY;
    /* A pod that runs while Nextcloud refuses a tenant's password is not the change's fault. */
    bool tenants_fault = failed && facts->pods_complete && health->reason != REASON_OCC_FAILED &&
                         health->reason != REASON_UPGRADE_FAILED;
    /* A long command or maintenance keeps Helm and occ waiting. */
    bool only_busy = !facts->has_begun || only_awaits_occ(health);

    return facts->was_healthy && !tenants_fault && !only_busy ? RESTART_BROKE : RESTART_OVER;
}

/* The image copies all of Nextcloud's code first, which has taken a quarter of an hour on NFS. */
double restart_seconds(double timeout, bool is_upgrade)
{
    enum { FACTOR_FOR_UPGRADES = 6 };

    return is_upgrade ? timeout * FACTOR_FOR_UPGRADES : timeout;
}
