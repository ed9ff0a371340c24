/* The copy of the admin login in the namespace of the job's claim. */
#pragma once

#include "workers/store.h"

/* Where a claim's copy of the admin login is, given its instance's name. */
struct address claim_login_address(struct job *job, const char *instance_name);

/* `claim_is_live` says that this run has written the claim, and so need not confirm it. */
bool claim_login_copy(struct job *job, json_object *instance, bool claim_is_live);

/* Leaves a Secret of that name that is not this claim's copy. */
bool claim_login_remove(struct job *job, const char *instance_name);
