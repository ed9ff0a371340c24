/* The check of doctor that every tenant has a recent backup. */
#pragma once

#include "contrib/kubectl-nextcloud/finding.h"

struct finding doctor_backups_check(struct visit *visit);

/* The same for a list of Nextclouds and instances that is at hand. */
struct finding doctor_backups_judge(struct visit *visit, json_object *tenants, time_t now);
