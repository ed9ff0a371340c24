/* The state of the supervisor as a whole. */
#include "supervisor/supervisor.h"

#include "lib/base/log.h"
#include "lib/base/text.h"

void supervisor_give_up(struct supervisor *supervisor, const char *why)
{
    if (!supervisor->failed)
        log_error("%s", why);
    supervisor->failed = true;
    ev_break(EV_DEFAULT, EVBREAK_ALL);
}

const char *supervisor_hindrance(struct arena *arena, const struct supervisor *supervisor)
{
    if (supervisor->draining)
        return "stopping";
    if (supervisor->cut_off)
        return "cannot reach the API server";
    if (supervisor->failing_watch)
        return text_format(arena, "cannot watch %s", supervisor->failing_watch);
    if (!supervisor->synced)
        return "filling its caches";
    if (supervisor->lease_out_of_reach)
        return "cannot get at the lease";
    if (supervisor->failing_workers)
        return text_format(arena, "no %s stays up", supervisor->failing_workers);
    return NULL;
}

const char *supervisor_state(struct arena *arena, const struct supervisor *supervisor)
{
    return text_or(supervisor_hindrance(arena, supervisor),
                   supervisor->leading ? "leading" : "standing by");
}
