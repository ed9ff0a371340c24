/*
 * Looking over JSON text without parsing it, in no memory and at any depth. A parsed tree can be
 * 300 times as large as its text, so this comes first where others have written that text.
 * It checks no syntax, and never reads at or past `end`.
 */
#pragma once

#include <stddef.h>

/* A value weighs 1, and a map or list this much: about what each costs once it is parsed. */
enum { JSON_CONTAINER_WEIGHT = 10 };

struct json_extent {
    const char *end; /* just past it; NULL if the text ends first */
    size_t depth, weight;
};

/* Of the map or list whose bracket is at `start`. */
struct json_extent json_scan_measure(const char *start, const char *end);

/* Just past the string whose quote is at `start`, or `end`. */
const char *json_scan_skip_string(const char *start, const char *end);
const char *json_scan_skip_blanks(const char *start, const char *end);
