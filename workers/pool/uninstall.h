/* Noticing that the operator is being removed from the cluster. */
#pragma once

#include "workers/store.h"

/* Whether one of our CRDs is gone or going, when no deletion is anybody's word about data. */
bool uninstall_is_under_way(struct job *job, bool *uninstalling_r);
