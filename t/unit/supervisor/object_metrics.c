/* What the supervisor makes of claims that come and go. */
#include "t/unit/harness.h"

#include "lib/base/timestamp.h"
#include "supervisor/metrics.h"
#include "supervisor/object_metrics.h"

static json_object *claim(struct arena *arena, const char *uid, time_t created, const char *phase)
{
    return json_build(arena, "{metadata: {uid: %s, creationTimestamp: %s}, status: {phase: %s}}",
                      uid, timestamp_format(arena, created), phase);
}

static void note(struct object_metrics *counts, const char *key, json_object *before,
                 json_object *after)
{
    object_metrics_note(
        counts, &(struct change){.kind = KIND_CLAIM, .key = key, .before = before, .after = after});
}

TEST(a_handover_is_timed_once_and_only_if_the_claim_gets_ready)
{
    struct supervisor supervisor = {.metrics = metrics_new(arena), .leading = true};
    struct object_metrics *counts = object_metrics_new(arena, &supervisor);
    json_object *pending = claim(arena, "1", time(NULL), NULL);
    json_object *ready = claim(arena, "1", time(NULL), "Ready");

    note(counts, "t/brief", NULL, pending);
    note(counts, "t/brief", pending, NULL);
    note(counts, "t/c", NULL, pending);
    expect_mention(metrics_print(arena, supervisor.metrics), "_count{source=\"fresh\"} 0\n");

    note(counts, "t/c", pending, ready);
    note(counts, "t/c", ready, pending);
    note(counts, "t/c", pending, ready);
    const char *metrics = metrics_print(arena, supervisor.metrics);
    expect_mention(metrics, "_count{source=\"fresh\"} 1\n");
    expect_mention(metrics, "objects{kind=\"Nextcloud\",phase=\"Ready\"} 1\n");
}
