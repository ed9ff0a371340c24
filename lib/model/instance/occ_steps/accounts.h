/* What may be done to an account. `account` is the JSON of `occ user:info`. */
#pragma once

#include "lib/base/json.h"

bool account_is_admin(json_object *account);

struct initial_admin_facts {
    json_object *instance, *claim; /* both read live; the claim may be NULL */
    json_object *applied, *account;
};

/*
 * Whether it is proven that nobody was given the generated admin's account. The record can only
 * speak against that, since it may have been restored from before the handover.
 */
bool initial_admin_is_unused(const struct initial_admin_facts *facts);
