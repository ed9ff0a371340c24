/* The spares in the cluster, for the pool job and the claim job. */
#pragma once

#include "workers/store.h"

/* spare_may_hold_data() with its record. */
bool spares_may_hold_data(struct job *job, json_object *spare);

/* spare_fit_check() with what the cache shows. */
bool spares_can_take(struct job *job, json_object *spare, json_object *effective);

/* Adds an instance to the array in its context, if it is a spare and genuine. */
store_visitor spares_collect;

/* Refuses one whose record a newer operator wrote, and of which nothing can be known. */
bool spares_check_format(struct job *job, json_object *spare, struct error *error);
