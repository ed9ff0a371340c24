/* Randomness that is fit for passwords. */
#pragma once

#include "lib/base/arena.h"

void random_fill(void *bytes, size_t length);
double random_fraction(void); /* at least 0, less than 1 */

/* Lower-case letters and digits, which are safe in a name, a URL, a flag and an ini file. */
const char *random_text(struct arena *arena, size_t length);
