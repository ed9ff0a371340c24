/* The pod templates in conf/pods, which are compiled in. */
#pragma once

#include "lib/base/json.h"

/*
 * Replaces each value that is "<key>" by that member of `values`, or leaves it out if there is
 * none. Only whole values are replaced, so users' text never becomes YAML.
 */
json_object *pod_template_fill(struct arena *arena, const char *yaml, json_object *values);

/* What a pod beside Nextcloud's takes from the chart's values, under the keys that templates use.
 */
json_object *pod_template_settings(struct arena *arena, json_object *chart_values);

/* The names of the instance's copies of spec.image.pullSecrets. */
json_object *pod_template_pull_secrets(struct arena *arena, const char *instance,
                                       json_object *effective);
