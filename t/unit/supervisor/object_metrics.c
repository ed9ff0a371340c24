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

static const char *after_change(struct arena *arena, struct object_metrics *counts,
                                struct metrics *metrics, json_object *before, json_object *after)
{
    object_metrics_note(
        counts,
        &(struct change){.kind = KIND_INSTANCE, .key = "n/i", .before = before, .after = after});
    struct buffer *page = buffer_new(arena, SIZE_MAX / 2);
    tenant_metrics_print(object_metrics_of_tenants(counts), &(struct tenant_cursor){0}, page,
                         SIZE_MAX);
    return text_format(arena, "%s%s", metrics_print(arena, metrics), buffer_text(page));
}

#define OF_TENANT "{object=\"n/i\",claim=\"t/c\"} "

TEST(an_instance_has_series_about_backups_just_while_they_are_on)
{
    struct supervisor supervisor = {.metrics = metrics_new(arena)};
    struct object_metrics *counts = object_metrics_new(arena, &supervisor);
    const char *base =
        "{metadata: {annotations: {k8s.bnerd.com/claim: t/c}},"
        " status: {backups: {since: '1970-01-01T00:01:00Z', nextAt: '2030-01-01T00:00:01Z'}}}";
    json_object *fresh =
        tree_over(base, "{status: {conditions: [{type: BackupsHealthy, status: Unknown}]}}");
    json_object *failing = tree_over(
        base, "{status: {conditions: [{type: BackupsHealthy, status: 'False'}], backups:"
              " {lastSuccessAt: '1970-01-01T00:02:00Z', snapshots: [{bytes: 7}, {bytes: 5}]}}}");
    json_object *spare = tree("{metadata: {labels: {assigned: 'false', k8s.bnerd.com/pool: p}}}");

    expect_no_mention(after_change(arena, counts, supervisor.metrics, NULL, spare),
                      "\nnextcloud_operator_instances_without_backups");
    const char *shown = after_change(arena, counts, supervisor.metrics, spare, fresh);
    expect_mention(shown, "_backup_healthy" OF_TENANT "1\n");
    expect_mention(shown, "_backup_enabled_timestamp_seconds" OF_TENANT "60\n");
    expect_no_mention(shown, "_backup_last_success_timestamp_seconds{");

    shown = after_change(arena, counts, supervisor.metrics, fresh, failing);
    expect_mention(shown, "_backup_healthy" OF_TENANT "0\n");
    expect_mention(shown, "_backup_last_success_timestamp_seconds" OF_TENANT "120\n");
    expect_mention(shown, "_backup_next_timestamp_seconds" OF_TENANT "1893456001\n");
    expect_mention(shown, "_backup_size_bytes" OF_TENANT "7\n");
    expect_mention(shown, "_instances_without_backups 0\n");

    shown = after_change(arena, counts, supervisor.metrics, failing, tree(base));
    expect(!text_matches(shown, "\nnextcloud_operator_backup_"));
    expect_mention(shown, "_instances_without_backups 1\n");
}
