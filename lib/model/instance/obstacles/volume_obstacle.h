/* Why a volume claim gets no volume. */
#pragma once

#include "lib/model/instance/obstacles/obstacle.h"

struct volume_obstacle_facts {
    json_object *claim;  /* one that is not bound, with all its fields */
    json_object *events; /* its own; NULL if they are not known */
    enum class_presence { CLASS_UNKNOWN, CLASS_EXISTS, CLASS_MISSING } class;
    json_object *effective;
    time_t now;
};

/* None while it only waits for its pod to get a node, or for a moment for its provisioner. */
struct obstacle volume_obstacle_of_claim(struct arena *arena,
                                         const struct volume_obstacle_facts *facts);

/* For a pod whose volume claims have no obstacle, or are not ours. */
struct obstacle volume_obstacle_of_pod(struct arena *arena, json_object *pod, time_t now);
