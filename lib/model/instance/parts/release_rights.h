/* The RoleBinding that lets Helm work in the instance's namespace, and nowhere else. */
#pragma once

#include "lib/base/json.h"

json_object *release_rights_build(struct arena *arena, json_object *instance);
