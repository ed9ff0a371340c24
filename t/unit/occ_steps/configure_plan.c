/* What the configure job has to do, and when. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/configure_plan.h"
#include "lib/model/instance/schedule.h"

#define NOON 43200 /* of the first day of 1970, which keeps the times below short */
#define INTERVAL 900
#define ASKS(request) "{metadata: {annotations: {k8s.bnerd.com/" request ": a}}}"
#define LACKS_AN_APP "{status: {apps: {missing: [deck]}}}"
#define OIDC "{oidc: {enabled: true, providerName: a}}"
#define REPAIRS "{maintenance: {repairApps: true}}"

static struct agenda_facts converged(const char *instance, const char *setup, const char *applied)
{
    return (struct agenda_facts){
        .instance = tree_over("{metadata: {uid: u}, status: {desired: {version: 33.0.2, "
                              "configuration: c}, achieved: {configuration: c},"
                              " apps: {lastCheckedAt: '1970-01-01T12:00:00Z'}}}",
                              text_or(instance, "{}")),
        .setup = tree(text_or(setup, "{}")),
        .applied = tree_over("{version: 33.0.2}", text_or(applied, "{}")),
        .pod_checked = true,
        .now = NOON,
        .interval = INTERVAL,
    };
}

static const char *in_words(struct arena *arena, struct agenda agenda)
{
    return text_trim(
        arena,
        text_format(arena, "%s%s%s%s%s%s%s%s%s", agenda.retire_providers ? "retire " : "",
                    agenda.leave_maintenance_mode ? "leave " : "",
                    agenda.finish_upgrade ? "finish " : "",
                    agenda.prepare_upgrade ? "prepare " : "", agenda.configure ? "configure " : "",
                    agenda.repair_apps ? "repair " : "", agenda.check_apps ? "check " : "",
                    agenda.maintain ? "maintain " : "", agenda.note_requests ? "note " : ""));
}

TEST(what_is_due)
{
    static const struct {
        const char *name, *expected, *instance, *setup, *applied;
    } rows[] = {
        {"converged", "", NULL, "{apps: {}}"},
        {"a new spec", "configure", "{status: {desired: {configuration: d}}}"},
        {"never checked", "check", "{status: {apps: {lastCheckedAt: ''}}}", "{apps: {}}"},
        {"no apps to check", "", "{status: {apps: {lastCheckedAt: ''}}}"},
        {"a check on demand", "check note", ASKS("check-apps"), "{apps: {}}"},
        {"answered", "", ASKS("check-apps"), "{apps: {}}",
         "{requests: {check-apps: {instance: a}}}"},
        {"taken back", "note", NULL, "{apps: {}}", "{requests: {check-apps: {instance: a}}}"},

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

        {"a step is due", "prepare", "{status: {desired: {next: 34.0.1}}}"},
        {"and prepared", "", "{status: {desired: {next: 34.0.1}}}", NULL,
         "{prepared: {version: 34.0.1}}"},
        {"and called off", "prepare", NULL, NULL, "{prepared: {version: 34.0.1}}"},
        {"a step was taken", "finish", LACKS_AN_APP, REPAIRS, "{version: 32.0.2}"},
        {"whatever a repair waits for", "finish", NULL, NULL,
         "{version: 32.0.2, retry: {at: 50000}}"},
        {"its apps back off", "", NULL, NULL,
         "{version: 32.0.2, unconverged: [deck], retry: {at: 50000}}"},
        {"until they are accepted", "finish note", ASKS("upgrade-apps-accept"), NULL,
         "{version: 32.0.2, unconverged: [deck], retry: {at: 50000}}"},
    };

    array_each (row, rows) {
        struct agenda_facts facts = converged(row->instance, row->setup, row->applied);
        struct agenda agenda = agenda_decide(&facts);
        about(row->name);
        expect_text(in_words(arena, agenda), row->expected);
        expect(agenda_has_work(&agenda) == (*row->expected != '\0'));
    }
}

TEST(a_check_comes_at_its_tick_and_a_restart_brings_none_forward)
{
    struct agenda_facts facts = converged(NULL, "{apps: {}}", NULL);
    time_t tick = agenda_decide(&facts).next;

    expect(tick > NOON && tick <= NOON + INTERVAL);
    facts.now = tick - 1;
    expect(!agenda_decide(&facts).check_apps);
    facts.now = tick;
    expect(agenda_decide(&facts).check_apps);
    facts.now = facts.started = tick + 1;
    expect(!agenda_decide(&facts).check_apps);
    expect_number(agenda_decide(&facts).next, tick + INTERVAL);
}

TEST(it_wakes_for_the_window_and_for_a_retry_and_else_never)
{
    struct agenda_facts idle = converged(NULL, NULL, NULL);
    struct agenda_facts closed = converged(NULL, "{maintenance: {windowStart: 13}}", NULL);
    struct agenda_facts failed = converged(LACKS_AN_APP, REPAIRS, "{retry: {at: 43210}}");

    expect_number(agenda_decide(&idle).next, 0);
    expect_number(agenda_decide(&failed).next, 43210);
    closed.now = agenda_decide(&closed).next;
    expect_number(closed.now, NOON + 3600 + schedule_tick_offset("u", INTERVAL));
    expect(agenda_decide(&closed).maintain);
}
