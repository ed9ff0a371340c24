/* What the configure job has to do, and when. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/app_check.h"
#include "lib/model/instance/occ_steps/configure_plan.h"
#include "lib/model/instance/schedule.h"
#include "t/unit/records.h"

#define NOON 43200 /* of the first day of 1970, which keeps the times below short */
#define INTERVAL 900
#define ASKS(request) "{metadata: {annotations: {k8s.bnerd.com/" request ": a}}}"
#define LACKS_AN_APP "{status: {apps: {missing: [deck]}}}"
#define OIDC "{oidc: {enabled: true, providerName: a}}"
#define REPAIRS "{maintenance: {repairApps: true}}"

static struct configure_facts converged(struct arena *arena, const char *instance,
                                        const char *setup, const char *applied)
{
    struct record record = record_with(
        arena,
        json_print(arena, json_build(arena, "{setup: %p, applied: %p}", tree(setup),
                                     tree_over("{version: 33.0.2}", text_or(applied, "{}")))));

    return (struct configure_facts){
        .instance = tree_over("{metadata: {uid: u}, status: {desired: {version: 33.0.2, "
                              "configuration: c}, achieved: {configuration: c},"
                              " apps: {lastCheckedAt: '1970-01-01T12:00:00Z'}}}",
                              text_or(instance, "{}")),
        .wanted = occ_wanted_read(arena, &record),
        .done = record.done,
        .pod_checked = true,
        .now = NOON,
        .interval = INTERVAL,
    };
}

static const char *in_words(struct arena *arena, struct configure_plan plan)
{
    return text_trim(
        arena,
        text_format(arena, "%s%s%s%s%s%s%s%s%s%s%s", plan.catch_up ? "catch-up " : "",
                    plan.connect_office ? "office " : "", plan.retire_providers ? "retire " : "",
                    plan.leave_maintenance_mode ? "leave " : "",
                    plan.finish_upgrade ? "finish " : "", plan.prepare_upgrade ? "prepare " : "",
                    plan.configure ? "configure " : "", plan.repair_apps ? "repair " : "",
                    plan.check_apps ? "check " : "", plan.maintain ? "maintain " : "",
                    plan.note_requests ? "note " : ""));
}

TEST(what_is_due)
{
    static const struct {
        const char *name, *expected, *instance, *setup, *applied;
    } rows[] = {
        {"converged", "", NULL, "{apps: {}}"},
        {"a new spec", "configure", "{status: {desired: {configuration: d}}}"},
        {"never checked", "check", "{status: {apps: {lastCheckedAt: ''}}}", "{apps: {}}"},
        {"the apps have changed", "check",
         "{status: {health: {appsChangedAt: '1970-01-01T12:00:01Z'}}}", "{apps: {}}"},
        {"and that is reported", "", "{status: {health: {appsChangedAt: '1970-01-01T12:00:00Z'}}}",
         "{apps: {}}"},
        {"no apps to check", "", "{status: {apps: {lastCheckedAt: ''}}}"},
        {"a check on demand", "check note", ASKS("check-apps"), "{apps: {}}"},
        {"answered", "", ASKS("check-apps"), "{apps: {}}",
         "{requests: {check-apps: {instance: a}}}"},
        {"taken back", "note", NULL, "{apps: {}}", "{requests: {check-apps: {instance: a}}}"},

        {"a certificate has come", "catch-up", "{status: {desired: {certificate: true}}}"},
        {"and is known", "", "{status: {desired: {certificate: true}}}", NULL,
         "{certificate: true}"},
        {"Office has a new server", "office", NULL, NULL, "{office: {due: true}}"},
        {"which is away", "", NULL, NULL, "{office: {due: true, at: 43201}}"},
        {"and is tried on demand", "office note", ASKS("check-apps"), NULL,
         "{office: {due: true, at: 43201}}"},

        {"no repair unasked", "", LACKS_AN_APP},
        {"nothing to repair", "", NULL, REPAIRS},
        {"repair", "repair", LACKS_AN_APP, REPAIRS},
        {"repair backs off", "", LACKS_AN_APP, REPAIRS, "{retry: {at: 43201}}"},
        {"repair of the login", "repair",
         "{status: {conditions: [{type: OidcConfigured, status: 'False'}]}}", REPAIRS},

        {"maintenance on demand", "maintain note", ASKS("run-maintenance"), "{apps: {}}"},
        {"an open window", "maintain", NULL, "{maintenance: {windowStart: 10}}"},
        {"a closed window", "", NULL, "{maintenance: {windowStart: 2}}"},
        {"once in a window", "", NULL, "{maintenance: {windowStart: 10}}", "{maintainedAt: 36000}"},
        {"again in the next", "maintain", NULL, "{maintenance: {windowStart: 10}}",
         "{maintainedAt: 35999}"},
        {"not for a spare", "", "{metadata: {labels: {assigned: 'false'}}}",
         "{maintenance: {windowStart: 10}}"},
        {"a repair was cut off", "leave", NULL, NULL, "{ownsMaintenanceMode: true}"},

        {"the provider is the spec's", "", NULL, OIDC, "{providers: [a]}"},
        {"an earlier one is still there", "retire", NULL, OIDC, "{providers: [b, a]}"},
        {"spec.oidc is gone", "retire", NULL, NULL, "{providers: [a], keptProvider: a}"},
        {"its new name was refused", "", NULL, OIDC, "{providers: [b], keptProvider: b}"},
        {"the app is off", "", NULL, "{oidc: {enabled: false}}", "{providers: [b, a]}"},

        {"an acceptance waits for its step", "", ASKS("upgrade-apps-accept")},
        {"a spent one is taken back", "note", NULL, NULL,
         "{requests: {upgrade-apps-accept: {instance: a}}}"},
        {"a step is due", "prepare", "{status: {desired: {next: 34.0.1}}}"},
        {"and prepared", "", "{status: {desired: {next: 33.0.3}}}", NULL,
         "{prepared: {version: 33.0.3}}"},
        {"but its apps were never checked", "prepare", "{status: {desired: {next: 34.0.1}}}", NULL,
         "{prepared: {version: 34.0.1}}"},
        {"and its turn has come", "prepare", "{status: {desired: {next: 33.0.3, turn: t}}}", NULL,
         "{prepared: {version: 33.0.3}}"},
        {"and called off", "prepare", NULL, NULL, "{prepared: {version: 34.0.1}}"},
        {"a step was taken", "finish", LACKS_AN_APP, REPAIRS, "{version: 32.0.2}"},
        {"whatever a repair waits for", "finish", NULL, NULL,
         "{version: 32.0.2, retry: {at: 50000}}"},
        {"its apps back off", "", NULL, NULL,
         "{version: 32.0.2, unconverged: [deck], retry: {at: 50000}}"},
        {"until they are accepted", "finish", ASKS("upgrade-apps-accept"), NULL,
         "{version: 32.0.2, unconverged: [deck], retry: {at: 50000}}"},
    };

    array_each (row, rows) {
        struct configure_facts facts = converged(arena, row->instance, row->setup, row->applied);
        struct configure_plan plan = configure_plan_decide(&facts);
        about(row->name);
        expect_text(in_words(arena, plan), row->expected);
        expect(configure_plan_has_work(&plan) == (*row->expected != '\0'));
    }
}

TEST(apps_that_hold_up_a_step_are_checked_again)
{
    struct configure_facts waiting =
        converged(arena, "{status: {desired: {next: 34.0.1}}}", "{}",
                  "{prepared: {version: 34.0.1, obstacle: spreed, check: {at: 43205}}}");
    waiting.done.prepared.check.basis =
        app_check_basis(arena, waiting.instance, &waiting.wanted, &waiting.done, NULL);
    struct configure_facts causes[] = {waiting, waiting, waiting, waiting, waiting, waiting};

    expect_text(in_words(arena, configure_plan_decide(&waiting)), "");
    expect_number(configure_plan_decide(&waiting).next, 43205);
    causes[0].now = 43205;
    causes[1].wanted.apps = tree("{declared: {spreed: false}}");
    causes[2].done.apps = "applied since";
    causes[3].finished_commands = tree("[uid]");
    causes[4].instance = json_merge(arena, waiting.instance, tree(ASKS("check-apps")));
    causes[5].instance = json_merge(arena, waiting.instance, tree(ASKS("upgrade-apps-accept")));
    array_each (facts, causes)
        expect(configure_plan_decide(facts).prepare_upgrade);
}

TEST(a_pause_is_ended_once_nobody_needs_it)
{
    struct configure_facts facts = converged(arena, NULL, "{}", "{pause: {'on': true}}");
    struct configure_plan plan = configure_plan_decide(&facts);

    expect(plan.end_pause && configure_plan_has_work(&plan));
    facts.restore.stage = RESTORE_COPYING;
    expect(!configure_plan_decide(&facts).end_pause);
    facts.restore.stage = RESTORE_STARTING;
    expect(configure_plan_decide(&facts).end_pause);
    facts.step = (struct step_backup){"34.0.1", .snapshot = "snapshot"};
    expect(!configure_plan_decide(&facts).end_pause);
}

TEST(it_wakes_for_the_window_and_for_a_retry_and_else_never)
{
    struct configure_facts idle = converged(arena, NULL, "{apps: {}}", NULL);
    struct configure_facts closed =
        converged(arena, NULL, "{maintenance: {windowStart: 13}}", NULL);
    struct configure_facts failed = converged(arena, LACKS_AN_APP, REPAIRS, "{retry: {at: 43210}}");

    expect_number(configure_plan_decide(&idle).next, 0);
    expect_number(configure_plan_decide(&failed).next, 43210);
    closed.now = configure_plan_decide(&closed).next;
    expect_number(closed.now, NOON + 3600 + schedule_tick_offset("u", INTERVAL));
    expect(configure_plan_decide(&closed).maintain);
}

TEST(instances_catch_up_each_at_its_own_moment_and_back_off)
{
    struct configure_facts facts = converged(arena, NULL, NULL, NULL);
    time_t moment = NOON + schedule_tick_offset("u", INTERVAL);

    facts.started = NOON;
    facts.wanted.background = tree("{new: a}");
    facts.now = moment - 1;
    expect(!configure_plan_decide(&facts).catch_up);
    expect_number(configure_plan_decide(&facts).next, moment);

    facts.now = moment;
    struct configure_plan plan = configure_plan_decide(&facts);
    expect(plan.catch_up && !plan.configure && configure_plan_has_work(&plan));

    facts.done.background.retry.at = moment + 5;
    expect(!configure_plan_decide(&facts).catch_up);
    expect_number(configure_plan_decide(&facts).next, moment + 5);

    facts.done.background = (struct occ_background){tree("{new: a, older: b}")};
    expect(!configure_plan_decide(&facts).catch_up);
    expect_number(configure_plan_decide(&facts).next, 0);
}
