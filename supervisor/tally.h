/* The metrics that follow from the objects, kept up change by change so that no scrape scans. */
#pragma once

#include "supervisor/routes.h"
#include "supervisor/supervisor.h"

/* It dies with the arena. */
struct tally *tally_new(struct arena *arena, const struct supervisor *supervisor);

/* Call it after the cache has taken the change. `tally` may be NULL. */
void tally_note(struct tally *tally, const struct change *change);

/* Whether the newest claim came a moment ago and is not Ready yet. `tally` may be NULL. */
bool tally_sees_a_handover(const struct tally *tally);
