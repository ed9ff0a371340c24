/*
 * Parsing what the API server sends. Its schemas bound every field but the free-form ones,
 * such as Helm values, which anybody who may write the object can fill with anything. One that is
 * past a limit is replaced by a mark, so that the object stays readable and the rest of it true.
 * The mark survives copying and merging. Whoever would use such a field checks it first.
 */
#pragma once

#include "lib/base/json.h"

enum { INTAKE_MAX_DEPTH = 256, INTAKE_MAX_WEIGHT = 200000 }; /* as json_scan.h counts them */

/* json_parse(), with those marks. `free_form` are the keys of such fields, at any depth. */
json_object *intake_parse(struct arena *arena, const char *text, size_t length,
                          const char *const *free_form, struct error *error);

/* Refuses a field, which may be NULL, that has the mark. */
bool intake_check(json_object *field, const char *name, struct error *error);

/* What a collection of objects may take together, so that it can be sent and parsed at once. */
enum { BUDGET_BYTES = 16 << 20, BUDGET_WEIGHT = 2000000 };

struct intake_budget {
    size_t bytes, weight; /* spent */
};

/* Counts in one more object, given as text, and says whether all are still within the budget. */
bool intake_afford(struct intake_budget *budget, const char *text);

/* Gets one item of a list, which dies when it returns. */
typedef void intake_taker(json_object *item, void *context);

struct intake_reader {
    const char *const *free_form;
    const char *const
        *paths; /* maps and lists that json_pick() would not reach by them become null */
    intake_taker *take;
    void *context;
};

/* Parses a list one item at a time, and returns it without them. It may fail after some. */
json_object *intake_list(struct arena *arena, const char *text, size_t length,
                         const struct intake_reader *reader, struct error *error);
