/* What keeps a major step waiting, and what lets it go. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/configure_work.h"
#include "t/unit/occ_steps/conversation.h"

#define DUE "{status: {desired: {next: 34.0.1}}}"
#define ACCEPTS                                                         \
    "{metadata: {annotations: {k8s.bnerd.com/upgrade-apps-accept: a}}," \
    " status: {desired: {next: 34.0.1}}}"
#define SPENT "requests: {upgrade-apps-accept: {instance: a}}"
#define WITHOUT_DECK(version) \
    "{" SPENT ", prepared: {version: " version ", check: {accepted: [deck]}}}"
#define STRANDED(apps, store)                                                             \
    {                                                                                     \
        {                                                                                 \
            "stranded-apps", 0, "{\"stranded\":[\"" apps "\"],\"store\":\"" store "\"}\n" \
        }                                                                                 \
    }
#define BOTH "deck\",\"spreed"

static struct conversation prepare(struct arena *arena, const struct scene *scene)
{
    return conversation_for(arena, scene, (struct configure_plan){.prepare_upgrade = true});
}

TEST(an_obstacle_names_the_apps_the_cause_and_the_cure)
{
    static const struct {
        const char *name;
        struct scene scene;
        const char *words;
    } rows[] = {
        {"no release",
         {NULL, NULL, STRANDED(BOTH, "answered"), DUE},
         "34.0.1 would disable the apps deck, spreed, since they do not fit it and the app store "
         "has no release"},
        {"no store",
         {NULL, NULL, STRANDED("deck", "off"), DUE},
         "switched off; set appstoreenabled"},
        {"no answer", {NULL, NULL, STRANDED("deck", "silent"), DUE}, "cannot be reached"},
        {"PHP fails", {NULL, NULL, {{"stranded-apps", 1, "no memory"}}, DUE}, "no memory"},
        {"it is cut off", {NULL, NULL, {{"stranded-apps", CUT_OFF}}, DUE}, "was killed"},
        {"it prints nonsense", {NULL, NULL, STRANDED("a b", "off"), DUE}, "cannot check"},
        {"the acceptance is spent",
         {NULL, "{" SPENT "}", STRANDED("deck", "off"), ACCEPTS},
         "deck"},
        {"on another step",
         {NULL, WITHOUT_DECK("33.0.2"), STRANDED("deck", "off"), ACCEPTS},
         "deck"},
        {"on another app",
         {NULL, WITHOUT_DECK("34.0.1"), STRANDED(BOTH, "off"), ACCEPTS},
         "the apps spreed,"},
    };

    array_each (row, rows) {
        about(row->name);
        struct conversation held = prepare(arena, &row->scene);
        expect_text(held.outcome, "ok");
        expect_mention(held.done.prepared.obstacle, row->words);
        expect_mention(held.done.prepared.obstacle, "upgrade-apps-accept");
        expect_fields(held.applied,
                      "{prepared: {version: 34.0.1, check: {attempts: 1, at: 1005}}}");
    }
}

TEST(nothing_else_holds_a_step_up)
{
    static const struct conversation_row rows[] = {
        {"all fit again",
         {NULL, "{prepared: {version: 34.0.1, obstacle: deck, check: {at: 9}}}",
          .instance = ACCEPTS},
         "status app:list stranded-apps",
         .applied = "{prepared: {check: {at: null}}, requests: null}"},
        {"a patch step", {.instance = "{status: {desired: {next: 33.0.3}}}"}, "status app:list"},
        {"users are paused already",
         {NULL, "{pause: {'on': true}}", .instance = DUE,
          .keys = "{step: {version: 34.0.1, snapshot: s}}"},
         "status app:list"},
        {"the spec switches it off",
         {"{apps: {declared: {deck: false}}}", NULL, STRANDED("deck", "off"), DUE},
         "status app:list stranded-apps"},
        {"the new version ships it",
         {NULL, NULL, STRANDED("files_lock", "answered"), DUE},
         "status app:list stranded-apps"},
        {"accepted with the version",
         {NULL, NULL, STRANDED("deck", "off"), ACCEPTS},
         "status app:list stranded-apps",
         .applied = WITHOUT_DECK("34.0.1")},
        {"at an earlier look",
         {NULL, WITHOUT_DECK("34.0.1"), STRANDED("deck", "off"), ACCEPTS},
         "status app:list stranded-apps",
         .applied = WITHOUT_DECK("34.0.1")},
        {"unchecked",
         {NULL, NULL, {{"stranded-apps", 255}}, ACCEPTS},
         "status app:list stranded-apps",
         .applied = "{prepared: {check: {accepted: []}}}"},
        {"and still so",
         {NULL,
          "{prepared: {version: 34.0.1, check: {accepted: []}}}",
          {{"stranded-apps", 255}},
          DUE},
         "status app:list stranded-apps"},
    };

    array_each (row, rows) {
        struct conversation held = prepare(arena, &row->scene);
        conversation_expect(&held, row);
        expect(held.done.prepared.version && !held.done.prepared.obstacle);
    }
}

TEST(a_look_for_another_cause_does_not_ask_the_store_again)
{
    struct scene scene = {NULL, NULL, STRANDED("deck", "answered"), DUE};
    struct record record = conversation_record(arena, &scene);
    struct configure_plan plan = {.check_pod = true};

    record.done = prepare(arena, &scene).done;
    struct conversation soon =
        conversation_over(arena, &scene, record, configure_work_follow_plan, &plan);
    expect_text(soon.commands, "status app:list");
    expect_mention(soon.done.prepared.obstacle, "deck");

    record.done.prepared.check.retry.at = 1000;
    expect_fields(
        conversation_over(arena, &scene, record, configure_work_follow_plan, &plan).applied,
        "{prepared: {check: {attempts: 2, at: 1010}}}");
}

TEST(no_note_lets_the_step_go_while_the_check_runs)
{
    struct conversation held = prepare(arena, &(struct scene){.instance = DUE});

    expect_fields(json_find(held.calls, "command", "stranded-apps"),
                  "{input: {version: 34.0.1}, applied: {prepared: null}}");
}
