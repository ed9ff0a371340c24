/* The places that lie in buckets. Each function has a helper pod for as long as it needs one. */
#pragma once

#include "contrib/kubectl-nextcloud/erase/erasure.h"
#include "contrib/kubectl-nextcloud/erase/tenant.h"

/* Adds the tenant's repositories in each store, and in the bucket that the flags name. */
bool buckets_search(struct erasure *erasure, const struct tenant *tenant);

/*
 * Erases what is left in each folder, with old versions, and marks the place with the outcome.
 * Nothing may be writing there. Fails only on Ctrl-C.
 */
bool buckets_erase(struct erasure *erasure);
