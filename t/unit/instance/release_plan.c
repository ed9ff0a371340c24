/* A release is made again when its inputs change, and not when the builder does. */
#include "t/unit/harness.h"

#include "lib/model/instance/placement.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/spec.h"
#include "t/unit/records.h"

/* `defaults` stands for what another operator builds differently: nobody wrote it. */
#define WORLD                                                                                     \
    "{instance: {metadata: {namespace: a, name: b, labels: {assigned: 'true'}}, spec: {profile: " \
    "p}},"                                                                                        \
    " profile: {metadata: {name: p, uid: u, generation: 1}, spec: {base: production, defaults: "  \
    "{}}},"                                                                                       \
    " pool: {metadata: {name: q}}, image: 'nextcloud:90.0.1', secrets: s1, revisions: {Secret "   \
    "a/s: '1'}, defaults: {}}"
#define NEW_OPERATOR "{defaults: {resources: {limits: {cpu: '3'}}}}"
#define UPDATE(value) "{metadata: {annotations: {k8s.bnerd.com/update-pods: " value "}}}"

struct history {
    json_object *world;
    struct record record;
};

/* One run of the instance job after a change. A release that is due is taken if `admit` says so. */
static struct release_plan run(struct arena *arena, struct history *history, const char *change,
                               bool admit)
{
    json_object *world = history->world = json_merge(arena, history->world, tree(change));
    struct record *record = &history->record;
    struct error error;
    json_object *effective =
        spec_resolve(arena, json_at(world, "instance.spec"), json_at(world, "profile"), &error);

    expect(effective);
    record->pin.current.image = json_text(world, "image");
    record->placement = placement_decide(arena, effective, NULL, NULL, &error);
    struct release_facts facts = {
        .instance = json_at(world, "instance"),
        .effective = json_merge(arena, effective, json_at(world, "defaults")),
        .profile = json_at(world, "profile"),
        .pool = json_at(world, "pool"),
        .deployment = json_at(world, "deployment"),
        .record = record,
        .pin = &record->pin,
        .credentials = json_text(world, "secrets"),
        .secret_revisions = json_at(world, "revisions"),
        .installed = json_flag(world, "installed", true),
    };
    struct release_plan plan = release_plan_make(arena, &facts);
    if (plan.state != RELEASE_DUE || admit) {
        record->released = plan.inputs;
        json_set(world, "instance.status.desired.release", json_string(arena, plan.inputs.digest));
    }
    return plan;
}

static struct history released(struct arena *arena)
{
    struct history history = {tree(WORLD),
                              record_with(arena, "{images: {postgresql: p, redis: r}}")};

    expect(run(arena, &history, "{}", true).is_own);
    expect_number(run(arena, &history, "{}", true).state, RELEASE_CURRENT);
    return history;
}

static const struct change {
    const char *name, *change;
    enum { NOTHING, RESTART_IN_TURN, RESTART_AT_ONCE } effect;
    const char *changed;
} changes[] = {
    {"nothing", "{}", NOTHING},
    {"a handover", "{instance: {spec: {ingress: {host: a.example}, apps: {calendar: {}}}}}",
     NOTHING},
    {"a restore of the cluster", "{profile: {metadata: {uid: v}}, revisions: {Secret a/s: '2'}}",
     NOTHING},
    {"a setting in the profile",
     "{profile: {metadata: {generation: 2}, spec: {defaults: {settings: {system: {a: 1}}}}}}",
     NOTHING},
    {"the profile's pods",
     "{profile: {metadata: {generation: 2}, spec: {defaults: {helm: {values: {a: b}}}}}}",
     RESTART_IN_TURN, "{NextcloudProfile p: u/2}"},
    {"the profile's base", "{profile: {metadata: {generation: 2}, spec: {base: testing}}}",
     RESTART_IN_TURN, "{NextcloudProfile p: u/2}"},
    {"a Secret", "{secrets: s2, revisions: {Secret a/s: '2'}}", RESTART_IN_TURN,
     "{Secret a/s: '2'}"},
    {"the pin", "{image: 'mirror/nextcloud:90.0.1'}", RESTART_IN_TURN,
     "{Nextcloud 90.0.1: 'mirror/nextcloud:90.0.1'}"},
    {"the access mode", "{instance: {spec: {persistence: {accessMode: ReadWriteMany}}}}",
     RESTART_IN_TURN, "{}"},
    {"its own pods", "{instance: {spec: {redis: {enabled: true}}}}", RESTART_AT_ONCE, "{}"},
    {"reconcile", "{instance: {metadata: {annotations: {k8s.bnerd.com/reconcile: a}}}}",
     RESTART_AT_ONCE, "{}"},
};

static void expect_effect(const struct release_plan *plan, const struct change *row,
                          enum release_state otherwise)
{
    expect_number(plan->state, row->effect == NOTHING ? otherwise : RELEASE_DUE);
    expect(plan->is_own == (row->effect == RESTART_AT_ONCE));
    if (row->changed)
        expect_json(plan->inputs.changed, row->changed);
}

TEST(a_change_does_the_same_whichever_operator_built_the_pods)
{
    array_each (row, changes) {
        struct history current = released(arena), outdated = released(arena),
                       at_once = released(arena);
        about(row->name);
        struct release_plan plan = run(arena, &current, row->change, true);
        expect_effect(&plan, row, RELEASE_CURRENT);

        expect_number(run(arena, &outdated, NEW_OPERATOR, true).state, RELEASE_OUTDATED);
        plan = run(arena, &outdated, row->change, true);
        expect_effect(&plan, row, RELEASE_OUTDATED);
        expect_number(run(arena, &outdated, "{}", true).state,
                      row->effect == NOTHING ? RELEASE_OUTDATED : RELEASE_CURRENT);

        at_once.world = json_merge(arena, at_once.world, tree(NEW_OPERATOR));
        plan = run(arena, &at_once, row->change, true);
        expect_effect(&plan, row, RELEASE_OUTDATED);
    }
}

TEST(an_edit_that_no_pod_sees_leaves_outdated_pods_alone)
{
    struct history history = released(arena);

    run(arena, &history, NEW_OPERATOR, true);
    expect_number(run(arena, &history, "{instance: {spec: {replicas: 1}}}", true).state,
                  RELEASE_OUTDATED);
    expect_number(run(arena, &history, "{defaults: {resources: {limits: {cpu: '4'}}}}", true).state,
                  RELEASE_OUTDATED);
}

TEST(a_figure_that_is_written_counts_even_if_it_is_the_new_default)
{
    struct history history = released(arena);

    run(arena, &history, NEW_OPERATOR, true);
    struct release_plan plan =
        run(arena, &history, "{instance: {spec: {resources: {limits: {cpu: '3'}}}}}", true);
    expect(plan.state == RELEASE_DUE && plan.is_own);
}

TEST(a_pool_that_is_gone_for_a_moment_makes_no_new_request)
{
    struct history history = released(arena);

    run(arena, &history, "{pool: " UPDATE("a") "}", true);
    run(arena, &history, NEW_OPERATOR, true);
    expect_number(run(arena, &history, "{pool: null}", true).state, RELEASE_OUTDATED);
    expect_number(run(arena, &history, "{pool: " UPDATE("a") "}", true).state, RELEASE_OUTDATED);
}

TEST(a_first_release_that_has_not_begun_is_built_anew)
{
    struct history begun = released(arena), waiting = released(arena);

    run(arena, &begun, "{installed: false, deployment: {}}", true);
    run(arena, &waiting, "{installed: false}", true);
    expect_number(run(arena, &begun, NEW_OPERATOR, true).state, RELEASE_OUTDATED);
    expect_number(run(arena, &waiting, NEW_OPERATOR, true).state, RELEASE_DUE);
}

TEST(a_change_that_waits_stays_due_until_it_is_taken_back)
{
    struct history history = released(arena);

    expect_number(run(arena, &history, "{secrets: s2}", false).state, RELEASE_DUE);
    expect_number(run(arena, &history, NEW_OPERATOR, false).state, RELEASE_DUE);
    expect_number(run(arena, &history, "{secrets: s1}", false).state, RELEASE_OUTDATED);
}

TEST(a_servers_pod_is_a_part_of_the_release)
{
    struct history history = released(arena);

    json_put(history.record.images, "postgresql", json_string(arena, "built otherwise"));
    struct release_plan plan = run(arena, &history, "{}", true);
    expect_number(plan.state, RELEASE_OUTDATED);
    expect_mention(json_print(arena, json_at(plan.content.servers, "postgresql")),
                   "built otherwise");
}

TEST(update_pods)
{
    static const struct {
        const char *name, *before, *after;
        enum release_state state;
        const char *changed;
    } rows[] = {
        {"on the instance", "{}", "{instance: " UPDATE("a") "}", RELEASE_DUE, "{}"},
        {"on the pool", "{}", "{pool: " UPDATE("a") "}", RELEASE_DUE,
         "{the pods of NextcloudPool q: a}"},
        {"answered under the operator before", "{pool: " UPDATE("a") "}", "{}", RELEASE_OUTDATED},
        {"with a new value", "{pool: " UPDATE("a") "}", "{pool: " UPDATE("b") "}", RELEASE_DUE},
        {"removed", "{pool: " UPDATE("a") "}", "{pool: " UPDATE("null") "}", RELEASE_OUTDATED},
        {"for a spare",
         "{instance: {metadata: {labels: {assigned: 'false', k8s.bnerd.com/pool: q}}}}",
         "{pool: " UPDATE("a") "}", RELEASE_OUTDATED},
    };

    array_each (row, rows) {
        struct history history = released(arena);
        about(row->name);
        expect_number(run(arena, &history, row->before, true).state, RELEASE_CURRENT);
        expect_number(run(arena, &history, NEW_OPERATOR, true).state, RELEASE_OUTDATED);
        struct release_plan plan = run(arena, &history, row->after, true);
        expect_number(plan.state, row->state);
        expect(!plan.is_own);
        if (row->changed)
            expect_json(plan.inputs.changed, row->changed);
    }
}

TEST(a_release_stands_only_if_the_operator_is_known_to_have_made_it)
{
    struct history forged = released(arena), restored = released(arena);

    forged.record.released.digest = "forged";
    struct release_plan plan = run(arena, &forged, "{deployment: {}}", false);
    expect(plan.state == RELEASE_DUE && plan.is_own && !plan.recorded);

    json_set(restored.world, "instance.status", NULL);
    json_put(restored.world, "deployment",
             json_build(arena, "{metadata: {annotations: {%s: %s}}}", "k8s.bnerd.com/digest",
                        restored.record.released.digest));
    expect_number(run(arena, &restored, NEW_OPERATOR, false).state, RELEASE_OUTDATED);
}
