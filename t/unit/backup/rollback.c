/* When a step has failed. */
#include "t/unit/harness.h"

#include "lib/model/backup/rollback.h"

#define CONDITION(type, status, reason)                       \
    "[{type: " type ", status: '" status "', reason: " reason \
    ", message: why, lastTransitionTime: '1970-01-01T00:00:00Z'}]"

TEST(only_what_will_not_pass)
{
    static const struct {
        const char *conditions, *component, *waiting;
        time_t age;
        bool has_failed;
    } rows[] = {
        {NULL, "app", "ContainerCreating", 86400, false},
        {NULL, "app", "ImagePullBackOff", 39, false},
        {NULL, "app", "ImagePullBackOff", 40, true},
        {NULL, "app", "CreateContainerConfigError", 39, false},
        {NULL, "app", "CreateContainerError", 40, true},
        {NULL, "app", "CrashLoopBackOff", 1, true},
        {NULL, "database", "CrashLoopBackOff", 100, false},
        {NULL, "backup", "ImagePullBackOff", 100, false},
        {CONDITION("Released", "Unknown", "HelmFailed"), .has_failed = false},
        {CONDITION("Released", "False", "HelmFailed"), .has_failed = true},
        {CONDITION("Configured", "False", "OccFailed"), .age = 599, .has_failed = false},
        {CONDITION("Configured", "False", "OccFailed"), .age = 600, .has_failed = true},
        {CONDITION("Configured", "False", "MaintenanceMode"), .age = 600, .has_failed = false},
        {CONDITION("Configured", "False", "UpgradeFailed"), .has_failed = true},
    };

    array_each (row, rows) {
        json_object *instance =
            json_build(arena, "{status: {conditions: %p}}", tree(row->conditions));
        json_object *pod = json_build(
            arena,
            "{metadata: {name: 'p', creationTimestamp: '1970-01-01T00:00:00Z', labels: "
            "{app.kubernetes.io/component: %s}},"
            " status: {containerStatuses: [{state: {waiting: {reason: %s, message: 'why'}}}]}}",
            row->component, row->waiting);
        struct rollout rollout =
            rollout_observe(arena, instance, "r", NULL, json_build(arena, "[%p]", pod));
        time_t again_at;

        about(text_or(row->conditions, row->waiting));
        const char *cause = rollback_cause(
            arena, &(struct rollback_facts){instance, "91.0.0", &rollout, row->age}, &again_at);
        expect_number(cause != NULL, row->has_failed);
        expect_number(again_at, row->age == 39 || row->age == 599 ? row->age + 1 : 0);
        if (cause)
            expect_mention(cause, row->waiting ? "of Nextcloud's pod" : "why");
    }
}
