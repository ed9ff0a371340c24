/* What becomes of an instance when its claim is deleted. */
#pragma once

#include "lib/kube/object.h"

enum reclaim { RECLAIM_DELETE, RECLAIM_RETAIN, RECLAIM_AFTER_GRACE };

/* `uninstalling` says that one of our CRDs is being deleted. */
enum reclaim reclaim_decide(json_object *claim, json_object *instance, bool uninstalling);
