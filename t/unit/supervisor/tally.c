/* What the supervisor makes of claims that come and go. */
#include "t/unit/harness.h"

#include "lib/base/clock.h"
#include "supervisor/metrics.h"
#include "supervisor/tally.h"

static json_object *claim(struct arena *arena, const char *uid, time_t created, const char *phase)
{
    return json_build(arena, "{metadata: {uid: %s, creationTimestamp: %s}, status: {phase: %s}}",
                      uid, timestamp_format(arena, created), phase);
}

static void note(struct tally *tally, const char *key, json_object *before, json_object *after)
{
    tally_note(tally,
               &(struct change){.kind = KIND_CLAIM, .key = key, .before = before, .after = after});
}

TEST(a_handover_lasts_while_the_newest_claim_is_young_and_not_ready)
{
    struct supervisor supervisor = {.metrics = metrics_new(arena)};
    struct tally *tally = tally_new(arena, &supervisor);
    time_t now = time(NULL);
    json_object *old = claim(arena, "1", now - 60, NULL), *young = claim(arena, "2", now, NULL);

    note(tally, "t/old", NULL, old);
    expect(tally_handover_seconds_left(tally) == 0);
    note(tally, "t/young", NULL, young);
    note(tally, "t/old", old, NULL);
    expect(tally_handover_seconds_left(tally) > 0 && tally_handover_seconds_left(tally) <= 2);
    note(tally, "t/young", young, claim(arena, "2", now, "Ready"));
    expect(tally_handover_seconds_left(tally) == 0);

    note(tally, "t/brief", NULL, young);
    note(tally, "t/brief", young, NULL);
    expect(tally_handover_seconds_left(tally) == 0);
}
