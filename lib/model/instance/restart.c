/* When a restart is over, and when its change is to blame. */
#include "lib/model/instance/restart.h"

#include "lib/model/api/names.h"

static bool only_awaits_occ(const struct verdict *health)
{
    return health->reason == REASON_WAITING_FOR_CONFIGURATION;
}

bool restart_can_testify(const struct verdict *health)
{
    return health->phase == PHASE_READY || only_awaits_occ(health);
}

bool restart_has_begun(json_object *instance, const char *release)
{
    const char *achieved = json_text(instance, "status.achieved.release");

    return !achieved || text_is_among(achieved, TEXTS(RELEASE_CHANGING, release));
}

enum restart_outcome restart_judge(const struct restart_facts *facts)
{
    const struct verdict *health = &facts->health;
    bool failed = health->phase == PHASE_FAILED;

    if (facts->awaits_last_look)
        return facts->is_overdue ? RESTART_OVER : RESTART_UNDER_WAY;
    if (health->phase == PHASE_READY || health->phase == PHASE_SUSPENDED)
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
