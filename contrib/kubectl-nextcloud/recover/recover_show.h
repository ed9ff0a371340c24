/* What recover tells a person. Tenants are as in survey.h. */
#pragma once

#include "contrib/kubectl-nextcloud/recover/groundwork.h"

void recover_show_tenants(struct screen *screen, json_object *tenants, bool has_headings,
                          time_t now);
void recover_show_backups(struct screen *screen, json_object *tenant, bool has_headings,
                          time_t now);

/* All that is about to be made, and what to know before that. */
void recover_show_plan(struct screen *screen, const struct groundwork *groundwork,
                       json_object *tenants, time_t now);

/* The commands that give the new pools their spares; to be asked before the pools are made. */
json_object *recover_show_scaling(struct arena *arena, const struct groundwork *groundwork);

void recover_show_outcome(struct screen *screen, json_object *tenants);
