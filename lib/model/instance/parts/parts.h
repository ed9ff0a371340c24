/*
 * What an instance consists of. This one table says what the instance job makes and prunes, what a
 * teardown removes, and which changes wake that job.
 */
#pragma once

#include "lib/model/instance/parts/part.h"

/* In the order in which they are made. It ends in a row of KIND_COUNT. */
extern const struct part parts[];

#define parts_each(row) for (const struct part *(row) = parts; (row)->kind != KIND_COUNT; (row)++)

/* Whether any part is of this kind. */
bool parts_include(enum kind kind);

/* The pod template of each managed server that is wanted, by its name; NULL if there is none. */
json_object *parts_server_pods(struct arena *arena, const struct part_facts *facts);

enum removal {
    REMOVE_EXPOSURE,  /* first, and whatever else happens */
    REMOVE_MACHINERY, /* once the release is gone */
    REMOVE_DATA,      /* only if the data is to be erased; the record comes last */
};

/* The kinds of which all the instance's objects go at this stage, in order, up to a KIND_COUNT. */
const enum kind *parts_kinds_to_remove(struct arena *arena, enum removal stage);
