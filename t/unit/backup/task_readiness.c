/* What a task's Job waits for, and for how long. */
#include "t/unit/harness.h"

#include "lib/model/backup/task_readiness.h"
#include "lib/model/instance/release_plan.h"
#include "t/unit/records.h"

#define BACKUP "{task: {kind: backup, cause: request, id: i}}"
#define RESTORE "{task: {kind: restore, id: i}, restore: {stage: copying, snapshot: s}}"
#define SERVING "{spec: {replicas: 1}, status: {readyReplicas: 1}}"
#define ALL_THERE "{volume: {}, databaseVolume: {}, database: " SERVING ", stopped: true}"
#define DELETED "{metadata: {name: p, deletionTimestamp: '1970-01-01T00:00:00Z'}}"

TEST(waits_and_refusals)
{
    static const struct {
        const char *keys, *parts, *at_first, *after_minutes;
    } rows[] = {
        {BACKUP, "{stopped: false}", "ready", "ready"},
        {BACKUP, "{volume: null}", "VolumeLost", "VolumeLost"},
        {BACKUP, "{database: null}", "waits", "DatabaseUnreachable"},
        {BACKUP, "{pods: [" DELETED "]}", "waits", "ready"},
        {BACKUP, "{redis: {}}", "ready", "ready"},
        {BACKUP, "{forged: true}", "waits", "BackupFailed"},
        {"{task: {kind: list, id: i}}", "{volume: null, database: null}", "ready", "ready"},
        {RESTORE, "{}", "ready", "ready"},
        {RESTORE, "{stopped: false}", "waits", "RestoreFailed"},
        {RESTORE, "{databaseVolume: " DELETED "}", "waits", "VolumeLost"},
        {RESTORE, "{pods: [" DELETED "]}", "waits", "RestoreFailed"},
        {RESTORE, "{redis: {}}", "waits", "RestoreFailed"},
    };

    array_each (row, rows) {
        struct record record = record_with(
            arena,
            json_print(arena, tree_over("{placement: {spec.database.managed: true}}", row->keys)));
        json_object *parts = tree_over(ALL_THERE, row->parts);
        struct readiness_facts facts = {
            json_build(arena, "{metadata: {name: 'b'}, status: {desired: {release: %s}}}",
                       json_at(parts, "forged") ? "other"
                                                : release_plan_digest(arena, &record.release)),
            &record,
            NULL,
            json_at(parts, "volume"),
            json_at(parts, "databaseVolume"),
            json_at(parts, "database"),
            json_at(parts, "redis"),
            json_at(parts, "pods"),
            json_flag(parts, "stopped", false)};

        about(text_format(arena, "%s %s", row->keys, row->parts));
        for (; facts.now <= 300; facts.now += 300) {
            bool is_ready, passed = task_readiness_check(&facts, &is_ready, error);
            expect_text(!passed    ? outcome(false, error)
                        : is_ready ? "ready"
                                   : "waits",
                        facts.now ? row->after_minutes : row->at_first);
        }
    }
}

TEST(a_backup_gives_way_to_a_pod_that_needs_its_volume_on_another_node)
{
    static const struct {
        const char *placement, *pod;
        bool gives_way;
    } rows[] = {
        {"{}", "{}", true},
        {"{}", "{spec: {nodeName: one}}", false},
        {"{}", "{spec: null}", false},
        {"{}", "{status: {phase: Running}}", false},
        {"{placement: {spec.persistence.accessMode: ReadWriteMany}}", "{}", false},
    };

    array_each (row, rows) {
        struct record record =
            record_with(arena, json_print(arena, tree_over(BACKUP, row->placement)));
        json_object *pod = tree_over("{metadata: {labels: {app.kubernetes.io/component: app}}, "
                                     "spec: {nodeName: two}, status: {phase: Pending}}",
                                     row->pod);
        about(row->pod);
        expect_number(task_readiness_is_in_the_way(&record, tree("{spec: {nodeName: one}}"),
                                                   json_build(arena, "[%p]", pod)),
                      row->gives_way);
    }
}
