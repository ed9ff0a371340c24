/* An instance's volume claims: how they are built, and what is done about one that is seen. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder volume_for_nextcloud, volume_for_server;

struct volume_facts {
    json_object *claim; /* as it is, or NULL */
    bool installed;
    bool earlier_pods_may_start; /* of a release that has since been corrected */
};

enum volume_action { VOLUME_LEAVE, VOLUME_CREATE, VOLUME_GROW };

/* Refuses one that is lost, or would shrink. */
bool volume_decide(struct arena *arena, const struct part *part, const struct part_facts *facts,
                   const struct volume_facts *seen, enum volume_action *action_r,
                   struct error *error);
