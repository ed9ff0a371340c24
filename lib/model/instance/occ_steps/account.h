/* What may be done to an account. `account` is the JSON of `occ user:info`. */
#pragma once

#include "lib/model/instance/record.h"

bool account_is_admin(json_object *account);

struct initial_admin_facts {
    json_object *instance, *claim; /* both read live; the claim may be NULL */
    json_object *account;
    const struct occ_done *done;
};

/*
 * Whether it is proven that nobody was given the generated admin's account. The record can only
 * speak against that, since it may have been restored from before the handover.
 */
bool account_was_never_given(const struct initial_admin_facts *facts);
