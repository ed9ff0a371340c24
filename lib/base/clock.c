/* The monotonic clock. */
#include "lib/base/clock.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

double clock_steady(void)
{
    struct timespec now;

    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        abort();
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int clock_milliseconds_until(double deadline)
{
    return (int)fmin(fmax(ceil((deadline - clock_steady()) * 1000), 0), INT_MAX);
}
