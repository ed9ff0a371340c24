/* Bringing tenants back, a few at a time, with their steps on standard error. */
#pragma once

#include "contrib/kubectl-nextcloud/recover/groundwork.h"

/*
 * Creates the owner of each tenant that is Absent, in the list's order, and follows all that are
 * under way. Each ends as Recovered or Failed, or stays UnderWay if it has passed --timeout. Only
 * Ctrl-C leaves some Absent.
 */
void turns_take(const struct groundwork *groundwork, json_object *tenants);
