/* What a spare is still good for. */
#pragma once

#include "lib/base/json.h"

/*
 * Whether it has had a tenant after all, as one restored from before its handover has, or its
 * record cannot say that it has not. `record` may be NULL.
 */
bool spare_may_hold_data(json_object *spare, json_object *record);
