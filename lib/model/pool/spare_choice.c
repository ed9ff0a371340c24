/* Ranking spares for a claim. */
#include "lib/model/pool/spare_choice.h"

#include <string.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"
#include "lib/model/api/phase.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/spare.h"

bool spare_choice_is_open(json_object *claim)
{
    /* No spare uses a tenant's bucket, even if the template's Secret has the same name. */
    return !json_at(claim, "spec.s3.credentialsSecret") && !json_at(claim, "spec.restoreFrom");
}

/* The lower, the better. Among equals each claim has an order of its own, so that few collide. */
static const char *rank_of(struct arena *arena, json_object *claim, json_object *spare)
{
    const char *lot = text_format(arena, "%s %s", object_uid(claim), object_uid(spare));

    return text_format(arena, "%d%d%s", !instance_is_ready(spare), spare_has_outdated_pods(spare),
                       digest_text(arena, lot));
}

bool spare_choice_prefers(json_object *claim, json_object *spare, json_object *best)
{
    SCOPED_ARENA(arena);

    return phase_of(spare) != PHASE_FAILED &&
           !condition_is_true(object_condition(spare, "LoginShared")) &&
           (!best || strcmp(rank_of(arena, claim, spare), rank_of(arena, claim, best)) < 0);
}
