/* What a health check reads beside its finding: when cron last ran, the usage, and the apps. */
#pragma once

#include "lib/model/instance/record.h"

enum { CRON_OVERDUE_MINUTES = 30 };

/* For status.health.cronStalledAt, from the `cron` of health.php. NULL if no job is overdue. */
const char *readings_cron_stalled_at(struct arena *arena, json_object *instance, json_object *pod,
                                     json_object *cron, time_t now);

/* For status.usage, from the answers of usage.php and health.php. NULL unless all is there. */
json_object *readings_usage(struct arena *arena, json_object *counted, json_object *probed,
                            time_t now);

/* Whether the configure job would report anything new, given this JSON of `occ app:list`. */
bool readings_show_other_apps(json_object *instance, const struct record *record,
                              json_object *listed);
