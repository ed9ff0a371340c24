/* The metrics that follow from the objects, kept up change by change so that no scrape scans. */
#pragma once

#include "supervisor/routes.h"
#include "supervisor/supervisor.h"

/* It dies with the arena. */
struct tally *tally_new(struct arena *arena, const struct supervisor *supervisor);

/* Call it after the cache has taken the change. `tally` may be NULL. */
void tally_note(struct tally *tally, const struct change *change);
