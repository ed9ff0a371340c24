/* The managed servers, PostgreSQL and Redis. A part's name says which. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder server_stateful_set, server_service;

int server_port(const struct part *part);

/* A StatefulSet with this pod template, whose digest it carries. */
json_object *server_with_pod(struct arena *arena, json_object *instance, const char *name,
                             json_object *pod, long replicas);

/* Whether the StatefulSet was last given this pod template. */
bool server_has_pod(struct arena *arena, json_object *stateful_set, json_object *pod);

bool server_is_ready(json_object *stateful_set);

/* Whether its pod, if it is to have one, is of the present template and ready. */
bool server_has_rolled_out(json_object *stateful_set);
