/* The table of steps: what it wants, and what an operator does that has one row more. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/occ_steps.h"
#include "t/unit/occ_steps/conversation.h"

static json_object *want_motto(struct arena *arena, const struct occ_wanted_facts *facts)
{
    const char *motto = text_or(json_text(facts->effective, "motto"), "default");
    return *motto ? json_string(arena, motto) : NULL;
}

static bool apply_motto(struct occ_dialog *dialog, json_object *motto)
{
    return occ_dialog_ask(dialog, TEXTS(motto ? "motto:set" : "motto:reset")) &&
           occ_dialog_check_exit(dialog, REASON_SETTINGS_REJECTED, "cannot apply spec.motto");
}

static json_object *motto_settings(struct occ_dialog *dialog, json_object *motto)
{
    return json_build(dialog->arena, "{system: {motto: %p}}", motto);
}

static const struct occ_step with_a_call = {"motto", want_motto, .apply = apply_motto};
static const struct occ_step with_a_setting = {"motto", want_motto, .settings = motto_settings};

/* Without the steps that make calls for every instance, which have tests of their own. */
static const struct occ_step *table_with(struct arena *arena, struct occ_step extra)
{
    size_t count = 0;

    while (occ_steps[count].name)
        count++;
    struct occ_step *steps = arena_alloc(arena, (count + 2) * sizeof *steps), *next = steps;
    if (extra.name)
        *next++ = extra;
    for (size_t i = 0; i < count; i++)
        if (!text_is_among(occ_steps[i].name, TEXTS("web", "appApi")))
            *next++ = occ_steps[i];
    return steps;
}

/* The instance job's part. Returns the digest that Ready waits for. */
static const char *update(struct arena *arena, const struct occ_step *steps, const char *spec,
                          struct record *record)
{
    struct occ_wanted_facts facts = {
        .effective = tree(spec),
        .initial_admin = tree("{secret: b-initial-admin, digest: initial}"),
        .released = &record->released,
    };

    occ_steps_update_wanted(arena, steps, &facts, record);
    return occ_wanted_digest(arena, record, NULL, NULL);
}

static bool apply_all(struct occ_dialog *dialog, const void *steps)
{
    return occ_steps_apply(dialog, steps);
}

static bool catch_up(struct occ_dialog *dialog, const void *steps)
{
    occ_steps_catch_up(dialog, steps);
    return true;
}

/* The configure job's part, first for what Ready waits for. */
static struct conversation apply(struct arena *arena, const struct occ_step *steps,
                                 struct record *record)
{
    struct conversation held =
        conversation_over(arena, &(struct scene){0}, *record, apply_all, steps);

    expect_text(held.outcome, "ok");
    record->done = held.done;
    return held;
}

/* Then for the rest. */
static struct conversation apply_background(struct arena *arena, const struct occ_step *steps,
                                            const struct scene *scene, struct record *record)
{
    struct conversation held = conversation_over(arena, scene, *record, catch_up, steps);

    record->done = held.done;
    return held;
}

static bool sets_motto(struct conversation held)
{
    json_each (call, held.calls)
        if (text_equal(json_text(call, "command"), "motto:set") ||
            json_at(call, "input.system.motto"))
            return true;
    return false;
}

static struct record new_record(struct arena *arena)
{
    struct record record = conversation_record(arena, &(struct scene){0});

    record.wanted = NULL;
    return record;
}

/* Of an instance that today's operator has brought to Ready. */
static struct record settled_record(struct arena *arena, const char *spec)
{
    const struct occ_step *steps = table_with(arena, (struct occ_step){0});
    struct record record = new_record(arena);

    update(arena, steps, spec, &record);
    apply(arena, steps, &record);
    return record;
}

static bool catches_up(struct arena *arena, const struct record *record)
{
    struct configure_facts facts = {
        .instance = tree("{metadata: {uid: u}, status: {desired: {version: 33.0.2}}}"),
        .wanted = occ_wanted_read(arena, record),
        .done = record->done,
        .interval = 1,
    };

    return configure_plan_decide(&facts).catch_up;
}

TEST(ready_waits_for_a_new_step_only_once_its_value_changes)
{
    static const struct {
        const char *name, *spec; /* when the step arrives */
        bool catches_up;
        const char *later_spec;
        bool later_gates;
    } rows[] = {
        {"its default stays", "{}", true, "{}", false},
        {"it is spelt out", "{}", true, "{motto: default}", false},
        {"it is changed", "{}", true, "{motto: mine}", true},
        {"it is taken back", "{}", true, "{motto: ''}", true},
        {"the CRD was there first", "{motto: mine}", true, "{motto: mine}", false},
        {"it wants nothing", "{motto: ''}", false, "{motto: ''}", false},
        {"until it is set", "{motto: ''}", false, "{motto: mine}", true},
        {"something else changes", "{}", true, "{apps: {}}", true},
    };
    const struct occ_step *tables[] = {table_with(arena, with_a_call),
                                       table_with(arena, with_a_setting)};

    array_each (row, rows) {
        array_each (steps, tables) {
            about(row->name);
            struct record record = settled_record(arena, row->spec);
            const char *achieved = occ_wanted_digest(arena, &record, NULL, NULL);

            expect_text(update(arena, *steps, row->spec, &record), achieved);
            expect(catches_up(arena, &record) == row->catches_up);
            expect(sets_motto(apply_background(arena, *steps, &(struct scene){0}, &record)) ==
                   row->catches_up);
            expect(!catches_up(arena, &record));

            const char *later = update(arena, *steps, row->later_spec, &record);
            expect(text_equal(later, achieved) != row->later_gates);
            expect_text(update(arena, *steps, row->later_spec, &record), later);
            expect(!catches_up(arena, &record));
        }
    }
}

TEST(a_step_that_fails_in_the_background_holds_up_no_other_change)
{
    const struct occ_step *tables[] = {table_with(arena, with_a_call),
                                       table_with(arena, with_a_setting)};
    struct scene refusing = {.sayings = {{"motto:set", 1}, {"settings", 1}}};

    array_each (steps, tables) {
        struct record record = settled_record(arena, "{}");
        update(arena, *steps, "{}", &record);
        expect(*apply_background(arena, *steps, &refusing, &record).events);

        update(arena, *steps, "{settings: {system: {k: v}}}", &record);
        expect(!sets_motto(apply(arena, *steps, &record)));
        expect(!record.done.background.steps && record.done.background.retry.attempts == 1);

        expect(sets_motto(apply_background(arena, *steps, &(struct scene){0}, &record)));
        about("once it has succeeded, another change keeps its key and repeats no call");
        expect(sets_motto(apply(arena, *steps, &record)) == ((*steps)->settings != NULL));
        expect(!catches_up(arena, &record));
    }
}

TEST(a_step_never_returns_to_the_background_and_a_new_record_has_none_there)
{
    const struct occ_step *steps = table_with(arena, with_a_call);
    struct record old = settled_record(arena, "{}"), new = new_record(arena);
    const char *at_first = update(arena, steps, "{}", &old);
    const char *changed = update(arena, steps, "{motto: mine}", &old);
    const char *changed_back = update(arena, steps, "{}", &old);

    expect(!text_equal(changed_back, changed) && !text_equal(changed_back, at_first));
    expect_text(update(arena, steps, "{}", &new), changed_back);
    expect(!catches_up(arena, &new));
}

TEST(a_step_makes_its_calls_once_for_each_change)
{
    static const struct example changes[] = {
        {"{motto: ''}", "settings"},
        {"{motto: a}", "motto:set settings"},
        {"{motto: a, settings: {system: {k: v}}}", "settings"},
        {"{motto: b}", "motto:set settings"},
        {"{motto: ''}", "motto:reset settings"},
        {"{motto: ''}", "settings"},
    };
    const struct occ_step *steps = table_with(arena, with_a_call);
    struct record record = new_record(arena);

    array_each (change, changes) {
        about(change->given);
        update(arena, steps, change->given, &record);
        expect_text(apply(arena, steps, &record).commands, change->expected);
    }
    about("a Nextcloud that has lost everything");
    update(arena, steps, "{motto: a}", &record);
    apply(arena, steps, &record);
    occ_steps_forget(&record.done);
    expect_mention(apply(arena, steps, &record).commands, "motto:set");
}

TEST(a_change_that_is_cut_off_is_undone_when_it_is_taken_back)
{
    static const struct example rows[] = {
        {"{motto: a}", "motto:set settings"},
        {"{motto: ''}", "motto:reset settings"},
    };
    const struct occ_step *steps = table_with(arena, with_a_call);
    struct scene cut_off = {.sayings = {{"motto:set", CUT_OFF}}};

    array_each (row, rows) {
        about(row->given);
        struct record record = new_record(arena);
        update(arena, steps, row->given, &record);
        apply(arena, steps, &record);
        update(arena, steps, "{motto: b}", &record);
        record.done = conversation_over(arena, &cut_off, record, apply_all, steps).done;
        update(arena, steps, row->given, &record);
        expect_text(apply(arena, steps, &record).commands, row->expected);
    }
}

TEST(a_setting_rides_on_the_import_and_goes_with_its_value)
{
    static const struct example changes[] = {
        {"{motto: a}", "\"motto\":\"a\""},
        {"{motto: a, settings: {system: {motto: b}}}", "\"motto\":\"b\""},
        {"{motto: ''}", "\"motto\":null"},
    };
    const struct occ_step *steps = table_with(arena, with_a_setting);
    struct record record = new_record(arena);

    array_each (change, changes) {
        about(change->given);
        update(arena, steps, change->given, &record);
        struct conversation held = apply(arena, steps, &record);
        expect_text(held.commands, "settings");
        expect_mention(json_print(arena, json_at(json_element(held.calls, 0), "input")),
                       change->expected);
    }
}

TEST(the_rows_have_names_of_their_own_and_the_host_comes_last)
{
    json_object *names = json_build(arena, "[]");

    for (const struct occ_step *step = occ_steps; step->name; step++) {
        about(step->name);
        expect(text_matches(step->name, "^[a-zA-Z0-9]+$") && !json_find(names, "", step->name));
        json_append(names, json_string(arena, step->name));
    }
    expect(text_matches(json_join(arena, names, " "), " settings appSettings systemSettings$"));
}
