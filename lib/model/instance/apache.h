/*
 * How many requests Apache serves at once. Apache reads that only as it starts, so it is part of
 * the pod. What may change while it runs is in occ_steps/htaccess.h.
 */
#pragma once

#include "lib/base/json.h"

/* In each pod. */
long apache_workers(json_object *effective);

/* Each worker may hold one. A change restarts the database, so the figure moves in large steps. */
long apache_database_connections(json_object *effective);

/* Edits the chart's values. An image without Apache never reads the file that they mount. */
void apache_add_values(json_object *values, json_object *effective);
