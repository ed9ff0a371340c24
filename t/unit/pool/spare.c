/* What one spare is still good for. */
#include "t/unit/harness.h"

#include <math.h>

#include "lib/base/timestamp.h"
#include "lib/model/pool/spare.h"
#include "t/unit/records.h"

#define NOW 1800000000
#define NEVER (-1)
#define SPARE                                                                             \
    "{metadata: {namespace: i, name: i, generation: 1}, status: {observedGeneration: 1, " \
    "conditions: [{type: Ready, status: 'True'}]}}"
#define NOT_READY(reason) "{status: {conditions: [{type: Ready, reason: " reason "}]}}"
#define BAD_FOR_10_S(reason, more)                                                  \
    "{status: {phase: Failed, " more ", conditions: [{type: Ready, reason: " reason \
    ", lastTransitionTime: '2027-01-15T07:59:50Z'}]}}"
#define OLD_PODS "conditions: [{type: PodsOutdated, status: 'True'}]"
#define LIFECYCLE(fields) "{spec: {lifecycle: {" fields "}}}"

TEST(the_time_left_at_the_age_of_a_minute)
{
    static const struct {
        const char *spare, *pool;
        double left;
        bool has_old_template, fits;
    } rows[] = {
        {"{}", "{}", NEVER},
        {"{}", "{spec: {instanceNamespacePattern: 'a-*'}}", 0},
        {NOT_READY("DataWouldMove"), "{}", 0},
        {NOT_READY("VolumeResizeRefused"), "{}", 0},
        {NOT_READY("DowngradeRefused"), "{}", 0},
        {NOT_READY("StockEmpty"), "{}", 0},
        {NOT_READY("LoginShared"), "{}", 0},
        {NOT_READY("PodFailing"), "{}", NEVER},

        {"{}", "{}", NEVER, .has_old_template = true, .fits = true},
        {"{}", "{}", 0, .has_old_template = true},
        {"{}", LIFECYCLE("recreateOnProfileChange: true"), 0, .has_old_template = true,
         .fits = true},
        {"{}", LIFECYCLE("recreateOnProfileChange: true"), NEVER},

        {NOT_READY("InstallInterrupted"), "{}", 0},
        {NOT_READY("InstallInterrupted"), "{status: {replacements: 1}}", 0},
        {NOT_READY("InstallInterrupted"), "{status: {replacements: 4}}", 20},
        {NOT_READY("InstallInterrupted"), "{status: {replacements: 99}}", 3540},

        {BAD_FOR_10_S("NotServing", "health: {reason: NotServing}"), "{}", 20},
        {BAD_FOR_10_S("NotServing", "health: {reason: NotServing}"), "{status: {replacements: 2}}",
         110},
        {BAD_FOR_10_S("PodFailing", "achieved: {pod: u}"), "{}", 20},
        {BAD_FOR_10_S("PodFailing", "achieved: {}"), "{}", NEVER},
        {BAD_FOR_10_S("SecretNotFound", "achieved: {pod: u}"), "{}", NEVER},

        {"{}", LIFECYCLE("maxUnassignedAge: 1m"), 0},
        {"{}", LIFECYCLE("maxUnassignedAge: 5m"), 240},
        {"{}", LIFECYCLE("maxUnassignedAge: 0s"), NEVER},
        {NOT_READY("WaitingForPods"), LIFECYCLE("maxUnassignedAge: 1s"), NEVER},

        {"{status: {" OLD_PODS "}}", "{}", 0},
        {"{status: {phase: Suspended, " OLD_PODS "}}", "{}", NEVER},
        {"{metadata: {annotations: {k8s.bnerd.com/successor: 'true'}}, status: {" OLD_PODS "}}",
         "{}", 3540},
    };

    array_each (row, rows) {
        struct spare spare = {tree_over(SPARE, row->spare), row->has_old_template, row->fits};
        json_set(spare.instance, "metadata.creationTimestamp",
                 json_string(arena, timestamp_format(arena, NOW - 60)));
        about(text_format(arena, "%s in %s", row->spare, row->pool));
        double left = fmax(spare_time_left(&spare, tree(row->pool), NOW), 0);
        expect_number(isinf(left) ? NEVER : left, row->left);
    }
}

TEST(only_a_spare_that_broke_young_slows_the_next_replacement)
{
    json_object *spare = tree(BAD_FOR_10_S("NotServing", "health: {reason: NotServing}"));

    json_set(spare, "metadata.creationTimestamp",
             json_string(arena, timestamp_format(arena, NOW - 300)));
    expect(spare_was_a_failed_try(spare));
    json_set(spare, "metadata.creationTimestamp",
             json_string(arena, timestamp_format(arena, NOW - 3600)));
    expect(!spare_was_a_failed_try(spare));
}

TEST(only_a_sound_record_shows_that_a_spare_is_unused)
{
    static const struct {
        const char *spare, *record;
        bool may_hold_data;
    } rows[] = {
        {"{}", "{}", false},
        {"{}", "{applied: {inUse: true}}", true},
        {"{}", "{applied: '{\"inUse\":tr'}", true},
        {"{}", "{format: '999'}", true},
        {NOT_READY("RecordLost"), NULL, true},
        {"{status: {conditions: [{type: Configured, reason: VolumeInUse}]}}", "{}", true},
        {"{}", NULL, false},
    };

    array_each (row, rows) {
        json_object *record = row->record ? record_config_map(arena, row->record) : NULL;
        about(text_format(arena, "%s and %s", row->spare, text_or(row->record, "no record")));
        expect_number(spare_may_hold_data(tree(row->spare), record), row->may_hold_data);
    }
}
