/* Whether an instance takes its next step to a newer version now. */
#include "t/unit/harness.h"

#include "lib/model/instance/upgrade.h"

#define NOON 43200
#define OPEN "{maintenance: {windowStart: 10}}"
#define CLOSED "{maintenance: {windowStart: 13}}"
#define AUTO(start) "{maintenance: {autoUpdate: true, windowStart: " start "}}"
#define ASKED "{target: 92.0.0}"

static struct upgrade_facts at_rest(const char *effective, const char *pin, const char *applied)
{
    return (struct upgrade_facts){
        .effective = tree(effective),
        .pin = tree_over("{version: 90.0.1}", pin),
        .applied = tree_over("{version: 90.0.1}", text_or(applied, "{}")),
        .version_map = tree("{spec: {versions: {90.0.1: {}, 90.0.2: {}, 90.1.0: {}, 91.0.0: {}, "
                            "92.0.0: {}}}}"),
        .now = NOON,
    };
}

static struct upgrade decide(struct arena *arena, struct upgrade_facts facts)
{
    struct upgrade upgrade = {0};
    struct error error;

    expect(upgrade_decide(arena, &facts, &upgrade, &error));
    return upgrade;
}

TEST(which_step_is_due)
{
    static const struct {
        const char *name, *effective, *pin, *applied, *next, *reason;
    } rows[] = {
        {"nothing asked", OPEN, "{}", NULL, NULL, "NewerVersion"},
        {"the newest", AUTO("10"), "{version: 92.0.0}", "{version: 92.0.0}", NULL, "UpToDate"},
        {"no window", "{}", ASKED, NULL, "91.0.0", "UpgradeScheduled"},
        {"an open window", OPEN, ASKED, NULL, "91.0.0", "UpgradeScheduled"},
        {"a closed window", CLOSED, ASKED, NULL, NULL, "UpgradeScheduled"},
        {"begun in the window", CLOSED, "{target: 92.0.0, underWay: true}", NULL, "91.0.0",
         "UpgradeScheduled"},
        {"the last step is unfinished", "{}", ASKED, "{version: 89.0.0}", NULL, "UpgradeScheduled"},
        {"not installed yet", "{}", ASKED, "{version: null}", NULL, "UpgradeScheduled"},
        {"a patch only", AUTO("10"), "{}", NULL, "90.0.2", "UpgradeScheduled"},
        {"in the window only", AUTO("13"), "{}", NULL, NULL, "UpgradeScheduled"},
        {"so never without one", AUTO("null"), "{}", NULL, NULL, "UpgradeScheduled"},
        {"nor over a tag", "{image: {tag: x}, maintenance: {autoUpdate: true, windowStart: 10}}",
         "{}", NULL, NULL, "NewerVersion"},
    };

    array_each (row, rows) {
        about(row->name);
        struct upgrade upgrade = decide(arena, at_rest(row->effective, row->pin, row->applied));
        expect_text(json_text(upgrade.next, "version"), row->next);
        expect_text(reason_name(upgrade.reason), row->reason);
        expect(!upgrade.prepared);
    }
}

TEST(a_step_waits_for_the_note_of_how_things_stand)
{
    static const struct {
        const char *effective, *pin, *applied;
        bool prepared;
    } rows[] = {
        {OPEN, ASKED, "{prepared: {version: 91.0.0}}", true},
        {OPEN, ASKED, "{prepared: {version: 90.0.2}}", false},
        {OPEN, ASKED, "{prepared: {version: 91.0.0, maintenance: true}}", true},
        {AUTO("10"), "{}", "{prepared: {version: 90.0.2, maintenance: false}}", true},
        {AUTO("10"), "{}", "{prepared: {version: 90.0.2, maintenance: true}}", false},
    };

    array_each (row, rows) {
        about(row->applied);
        expect(decide(arena, at_rest(row->effective, row->pin, row->applied)).prepared ==
               row->prepared);
    }
}

TEST(a_request_opens_the_window_for_one_whole_upgrade)
{
    struct upgrade_facts facts = at_rest(CLOSED, ASKED, NULL);

    expect_number(decide(arena, facts).reconsider_at, NOON + 3600);
    facts.request = tree("{instance: a}");
    facts.pin = decide(arena, facts).pin;
    for (int major = 91; major <= 92; major++) {
        facts.pin = decide(arena, facts).next;
        facts.applied = json_build(arena, "{version: %s}", json_text(facts.pin, "version"));
        expect_text(json_text(facts.pin, "version"), text_format(arena, "%d.0.0", major));
    }
    expect_fields(facts.pin, "{target: null, underWay: null}");

    about("one that came before the version did");
    facts = at_rest(CLOSED, "{}", NULL);
    facts.request = tree("{instance: a}");
    facts.pin = json_merge(arena, decide(arena, facts).pin, tree(ASKED));
    expect(!decide(arena, facts).next);
}

TEST(it_is_in_flight_until_its_apps_are_stuck)
{
    expect(decide(arena, at_rest("{}", ASKED, NULL)).in_flight);
    expect(decide(arena, at_rest("{}", "{}", "{version: 89.0.0}")).in_flight);
    expect(!decide(arena, at_rest("{}", ASKED, "{version: 89.0.0, unconverged: [a]}")).in_flight);
    expect(!decide(arena, at_rest(CLOSED, ASKED, NULL)).in_flight);
}

TEST(a_tag_of_the_users_rules_out_a_step)
{
    struct upgrade_facts facts = at_rest("{helm: {values: {image: {tag: x}}}}", ASKED, NULL);
    struct upgrade upgrade;

    expect_text(outcome(upgrade_decide(arena, &facts, &upgrade, error), error), "InvalidSpec");
}
