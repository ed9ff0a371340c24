/* The script for the image's before-starting hook, which installs and switches the apps. */
#pragma once

#include "lib/model/instance/record.h"

/*
 * `declared` is from apps_declared(). The script also removes the settings of a Redis that the pod
 * no longer has, but for those in `system_settings`. Both may be NULL.
 */
const char *start_script_build(struct arena *arena, json_object *declared,
                               json_object *system_settings, const struct occ_done *done);
