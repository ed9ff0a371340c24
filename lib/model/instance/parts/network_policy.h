/*
 * The NetworkPolicies of an instance. They go by the label that every pod of an instance has had in
 * every release, so they need no restart, and instances in one namespace stay apart.
 */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder network_policy_for_postgresql, network_policy_for_redis, network_policy_for_web,
    network_policy_for_egress;

/* Whether spec.networkPolicy leaves them on. The other two include that. */
part_condition network_policy_is_on, network_policy_guards_web, network_policy_limits_egress;

/* Whether somebody has asked for one, so that the instance must not start without. */
bool network_policy_is_demanded(json_object *effective);
