/* Which hooks of a revision that did not succeed have to go before helm runs again. */
#pragma once

#include "lib/base/json.h"

/* Whether helm would stumble over it. `hook` and `state` are as `helm status` prints them. */
bool hook_is_in_the_way(json_object *hook, const char *state);

/* Whether the live object of such a hook may be deleted. It may be NULL. */
bool hook_is_disposable(json_object *live);
