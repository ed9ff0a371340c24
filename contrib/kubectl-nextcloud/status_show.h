/* Showing the report of the verb status to a person. */
#pragma once

#include "contrib/kubectl-nextcloud/screen.h"

/*
 * `report` is a summary with {instance.phase, release, conditions, pods, volumes, events, next}.
 * `unreadable` says for each part that is left out why.
 */
void status_show(struct screen *screen, json_object *report, time_t now);
