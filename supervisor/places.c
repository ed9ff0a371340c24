/* The two rules by which places are kept free. */
#include "supervisor/places.h"

#include <sys/param.h>

#define HELD_FOR_EACH_FREE 2

/* The jobs of this priority and below that count towards `max`. The urgent get to wait first. */
static long count_busy(struct places places, const struct load loads[PRIORITY_COUNT],
                       enum priority from)
{
    long busy = 0, room = places.max_waiting;

    for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++) {
        long waiting = MIN(loads[priority].slow, room);
        room -= waiting;
        if (priority >= from)
            busy += loads[priority].running - waiting;
    }
    return busy;
}

bool places_admit_priority(struct places places, const struct load loads[PRIORITY_COUNT],
                           enum priority priority)
{
    for (enum priority level = 0; level <= priority; level++)
        if (count_busy(places, loads, level) >= MAX(places.max - level, 1))
            return false;
    return true;
}

static bool leaves_enough(long held, long free)
{
    return held <= HELD_FOR_EACH_FREE * (free - 1);
}

bool places_admit_owner(struct places places, const struct load loads[PRIORITY_COUNT],
                        struct load own)
{
    long running = 0;

    for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++)
        running += loads[priority].running;
    return leaves_enough(own.running - own.slow, places.max - count_busy(places, loads, 0)) &&
           leaves_enough(own.running, places.max + places.max_waiting - running);
}
