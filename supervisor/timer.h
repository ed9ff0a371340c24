/* The one way to set a timer on the default loop. */
#pragma once

#include <ev.h>

/* Whether or not it runs, it now fires once, after this long. */
static inline void timer_set(ev_timer *timer, double seconds)
{
    ev_now_update(EV_DEFAULT); /* or it would count from when the loop woke */
    ev_timer_stop(EV_DEFAULT, timer);
    ev_timer_set(timer, seconds, 0);
    ev_timer_start(EV_DEFAULT, timer);
}
