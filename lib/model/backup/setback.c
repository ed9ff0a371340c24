/* Counting failures. */
#include "lib/model/backup/setback.h"

#include <sys/param.h>

enum { LONGEST_WAIT = 3600, MOST_DOUBLINGS = 12 };

void setback_note(struct setback *setback, enum reason reason, const char *message, long first_wait,
                  time_t now)
{
    long wait = first_wait << MAX(MIN(setback->attempts, MOST_DOUBLINGS), 0);

    *setback = (struct setback){reason_name(reason), message, setback->attempts + 1,
                                now + MIN(wait, LONGEST_WAIT)};
}
