/* Exponential back-off. */
#include "lib/base/backoff.h"

#include <math.h>

double backoff_delay(unsigned failures, double first, double longest)
{
    return fmin(first * exp2(fmax(failures, 1) - 1), longest);
}
