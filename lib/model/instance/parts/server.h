/* The managed servers: how they are built, and how one is doing. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder server_stateful_set, server_service;

extern const struct server_type server_postgresql, server_redis;

/* A StatefulSet with this pod template, whose digest it carries. */
json_object *server_with_pod(struct arena *arena, json_object *instance, const char *name,
                             json_object *pod, long replicas);

/* Whether the StatefulSet was last given this pod template. */
bool server_has_pod(struct arena *arena, json_object *stateful_set, json_object *pod);

bool server_is_ready(json_object *stateful_set);

/* Whether its pod may be of an earlier template than the present one. */
bool server_has_older_pod(json_object *stateful_set);

/* Whether its pod, if it is to have one, is of the present template and ready. */
bool server_has_rolled_out(json_object *stateful_set);

struct address server_pod_address(struct arena *arena, json_object *stateful_set);
