/* Whether an instance takes its next step to a newer version now. */
#include "t/unit/harness.h"

#include "lib/model/instance/upgrade.h"
#include "t/unit/records.h"

#define NOON 43200
#define OPEN "{maintenance: {windowStart: 10}}"
#define CLOSED "{maintenance: {windowStart: 13}}"
#define AUTO(start) "{maintenance: {autoUpdate: true, windowStart: " start "}}"
#define ASKED "{target: 92.0.0}"

static struct upgrade_facts at_rest(struct arena *arena, const char *effective, const char *pin,
                                    const char *applied)
{
    struct record *record = arena_alloc(arena, sizeof *record);
    json_object *keys = json_build(arena, "{version: %p, applied: %p}", tree(pin),
                                   tree_over("{version: 90.0.1}", text_or(applied, "{}")));

    *record = record_with(arena, json_print(arena, keys));
    return (struct upgrade_facts){
        .effective = tree(effective),
        .pin = &record->pin,
        .done = &record->done,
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
        struct upgrade upgrade =
            decide(arena, at_rest(arena, row->effective, row->pin, row->applied));
        expect_text(upgrade.next ? upgrade.next->current.version : NULL, row->next);
        expect_text(reason_name(upgrade.reason), row->reason);
        expect(!upgrade.may_step);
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
        expect(decide(arena, at_rest(arena, row->effective, row->pin, row->applied)).may_step ==
               row->prepared);
    }
}

TEST(a_request_opens_the_window_for_one_whole_upgrade)
{
    struct upgrade_facts facts = at_rest(arena, CLOSED, ASKED, NULL);

    expect_number(decide(arena, facts).reconsider_at, NOON + 3600);
    facts.request = tree("{instance: a}");
    struct pin pin = decide(arena, facts).pin;
    struct occ_done done = *facts.done;
    facts.pin = &pin;
    facts.done = &done;
    for (int major = 91; major <= 92; major++) {
        struct upgrade upgrade = decide(arena, facts);
        upgrade_take_step(&upgrade);
        pin = upgrade.pin;
        done.version = pin.current.version;
        expect_text(pin.current.version, text_format(arena, "%d.0.0", major));
    }
    expect(!pin.target && !pin.under_way);
    expect_text(pin.previous.version, "91.0.0");

    about("one that came before the version did");
    facts = at_rest(arena, CLOSED, "{}", NULL);
    facts.request = tree("{instance: a}");
    pin = decide(arena, facts).pin;
    pin.target = "92.0.0";
    facts.pin = &pin;
    expect(!decide(arena, facts).next);
}

TEST(only_a_step_that_its_own_spec_asks_for_is_its_own)
{
    struct upgrade_facts asked = at_rest(arena, OPEN, ASKED, NULL),
                         patch = at_rest(arena, AUTO("10"), "{}", NULL);

    expect_text(decide(arena, asked).next->own_step, NULL);
    asked.has_own_version = patch.has_own_version = true;
    expect_text(decide(arena, asked).next->own_step, "91.0.0");
    expect_text(decide(arena, patch).next->own_step, NULL);
}

TEST(the_phase_is_upgrading_unless_another_says_more)
{
    static const struct {
        const char *pin;
        enum phase health;
        bool held_back;
        enum phase expected;
    } rows[] = {
        {"{}", PHASE_READY, false, PHASE_READY},
        {ASKED, PHASE_READY, false, PHASE_UPGRADING},
        {ASKED, PHASE_READY, true, PHASE_READY},
        {ASKED, PHASE_PROVISIONING, true, PHASE_UPGRADING},
        {ASKED, PHASE_FAILED, false, PHASE_FAILED},
        {ASKED, PHASE_SUSPENDED, false, PHASE_SUSPENDED},
    };

    array_each (row, rows) {
        struct upgrade upgrade = decide(arena, at_rest(arena, OPEN, row->pin, NULL));
        struct verdict health = {row->health, REASON_UNKNOWN, "a test"};
        about(text_format(arena, "row %td", row - rows));
        expect_number(upgrade_verdict(arena, &upgrade, health, row->held_back).phase,
                      row->expected);
    }
}

static bool is_in_flight(struct arena *arena, struct upgrade_facts facts)
{
    struct upgrade upgrade = decide(arena, facts);
    return upgrade_is_in_flight(&upgrade);
}

TEST(it_is_in_flight_until_its_apps_are_stuck)
{
    expect(is_in_flight(arena, at_rest(arena, "{}", ASKED, NULL)));
    expect(is_in_flight(arena, at_rest(arena, "{}", "{}", "{version: 89.0.0}")));
    expect(
        !is_in_flight(arena, at_rest(arena, "{}", ASKED, "{version: 89.0.0, unconverged: [a]}")));
    expect(!is_in_flight(arena, at_rest(arena, CLOSED, ASKED, NULL)));
}

TEST(a_tag_of_the_users_rules_out_a_step)
{
    struct upgrade_facts facts = at_rest(arena, "{helm: {values: {image: {tag: x}}}}", ASKED, NULL);
    struct upgrade upgrade;

    expect_text(outcome(upgrade_decide(arena, &facts, &upgrade, error), error), "InvalidSpec");
}

TEST(a_hold_lasts_until_a_person_asks)
{
    static const char *const pins[] = {"{held: true, target: 92.0.0, failure: it failed}",
                                       "{held: true}"};

    array_each (pin, pins) {
        struct upgrade_facts facts = at_rest(arena, AUTO("10"), *pin, NULL);
        struct upgrade held = decide(arena, facts);

        about(*pin);
        expect(!held.next && held.available && !upgrade_is_in_flight(&held));
        expect_number(held.reason, REASON_HELD_AFTER_RESTORE);
        expect_mention(held.message, text_or(facts.pin->failure, "restored"));
        facts.request = tree("{own: now}");
        struct upgrade released = decide(arena, facts);
        expect(released.next && !released.pin.held && !released.pin.failure);
    }
}

TEST(what_keeps_a_prepared_step_waiting)
{
    struct upgrade_facts facts =
        at_rest(arena, "{}", ASKED, "{prepared: {version: 91.0.0, obstacle: spreed does not fit}}");
    struct upgrade upgrade = decide(arena, facts);

    expect(upgrade.next && !upgrade.may_step && !upgrade_is_in_flight(&upgrade));
    expect_number(upgrade.reason, REASON_APPS_INCOMPATIBLE);

    expect(!decide(arena, at_rest(arena, "{replicas: 0}", ASKED, "{prepared: {version: 91.0.0}}"))
                .may_step);

    facts = at_rest(arena, "{}", ASKED, "{prepared: {version: 91.0.0}}");
    facts.step = (struct step_backup){"91.0.0", .setback = {"DiskFull", "no room", 1, NOON + 1}};
    upgrade = decide(arena, facts);
    expect(!upgrade.may_step && upgrade.keeps_step && !upgrade_is_in_flight(&upgrade));
    expect(upgrade.reason == REASON_DISK_FULL && upgrade.reconsider_at == NOON + 1);
    facts.now++;
    expect(decide(arena, facts).may_step);
    facts.is_being_restored = true;
    expect(!decide(arena, facts).next);
}

TEST(a_step_whose_backup_has_begun_goes_on_past_the_window)
{
    struct upgrade_facts facts = at_rest(arena, CLOSED, ASKED, "{prepared: {version: 91.0.0}}");

    facts.step = (struct step_backup){"91.0.0", .is_admitted = true};
    expect(decide(arena, facts).may_step);
    facts.step.is_admitted = false;
    expect(!decide(arena, facts).may_step);
}
