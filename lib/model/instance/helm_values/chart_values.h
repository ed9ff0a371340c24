/*
 * What becomes of each value of the official chart when it stands in helm.values. The table follows
 * chart 9.2.4. A row speaks for its path and all below it, unless a longer path has a row too.
 */
#pragma once

#include "lib/base/json.h"

enum treatment {
    VALUE_PASSES,   /* it reaches the chart, joined with ours */
    VALUE_YIELDS,   /* the same, but the chart's default gives way to ours */
    VALUE_MOVES,    /* it becomes the field of the spec that has its path */
    VALUE_REFUSED,  /* unless it says nothing. A running instance may keep one that it has. */
    VALUE_RESERVED, /* the same, but no instance may ever have it */
};

struct chart_value {
    const char *path;
    enum treatment treatment;
    const char *usual; /* the chart's default, in YAML; NULL for a text that is unset */
    const char *cure;  /* of a refusal */
    const char *keys;  /* if the chart reads only these below it, between spaces */

    bool is_feature;       /* with `enabled: false`, all of it says nothing */
    const char *only_with; /* it says nothing unless this other value is true */
};

extern const struct chart_value chart_values[];

#define chart_values_each(row) \
    for (const struct chart_value *row = chart_values; (row)->path; (row)++)

/* NULL if the path has no row of its own. */
const struct chart_value *chart_values_find(const char *path);

/* Whether the path has rows below it, or a list of its keys. "" is the whole. */
bool chart_values_is_section(const char *path);

/* Whether the chart reads this key of a section. */
bool chart_values_knows(const char *section, const char *key);

/* NULL for a text that is unset. */
json_object *chart_values_default(struct arena *arena, const struct chart_value *row);
