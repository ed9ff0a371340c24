/* CSV as RFC 4180 quotes it, for a spreadsheet to open without running anything. */
#pragma once

#include "lib/base/arena.h"

/* One line with its end. A cell that is NULL is empty. */
const char *csv_line(struct arena *arena, const char *const *cells, size_t count);
