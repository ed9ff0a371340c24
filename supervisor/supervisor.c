/* Ending the supervisor. */
#include "supervisor/supervisor.h"

#include "lib/base/log.h"

void supervisor_give_up(struct supervisor *supervisor, const char *why)
{
    if (!supervisor->failed)
        log_error("%s", why);
    supervisor->failed = true;
    ev_break(EV_DEFAULT, EVBREAK_ALL);
}
