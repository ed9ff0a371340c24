/* The health check: when it is due, what it makes of an answer, and what Ready makes of that. */
#include "t/unit/harness.h"

#include "lib/model/instance/health_check/check_plan.h"
#include "lib/model/instance/health_check/finding.h"
#include "lib/model/instance/health_check/readings.h"
#include "lib/model/instance/schedule.h"
#include "t/unit/records.h"

#define NOON 43200 /* of the first day of 1970 */
#define HEALTH 300
#define MAINTENANCE 36000
#define AT(time) "'1970-01-01T" time "Z'"
#define STATUS(fields) "{instance: {status: {" fields "}}}"
#define CONTAINER(fields) \
    "{pod: {status: {conditions: [], containerStatuses: [{name: nextcloud, " fields "}]}}}"
#define ASKS "{instance: {metadata: {annotations: {k8s.bnerd.com/check-apps: a}}}}"
#define OPERATION(holder) "{record: {operation: {name: n, holder: " holder ", deadline: 50000}}}"
#define FOUND "health: {reason: NotServing}"

static const char running[] =
    "{instance: {metadata: {uid: i}, status: {conditions: [{type: Ready, status: 'True'}],"
    "   desired: {version: 33.0.2, configuration: c}, achieved: {configuration: c, pod: p}}},"
    " pod: {metadata: {uid: p, labels: {app.kubernetes.io/component: app}},"
    "   status: {conditions: [{type: Ready, status: 'True'}], containerStatuses: [{name: nextcloud,"
    "     started: true, state: {running: {startedAt: '1970-01-01T11:00:00Z'}}}]}},"
    " record: {setup: {apps: {}}, applied: {installed: true, version: 33.0.2}}}";

static struct check_plan plan_for(struct arena *arena, const char *change, time_t checked_at,
                                  time_t now)
{
    json_object *seen = tree_over(running, change);
    struct record record = record_with(arena, json_print(arena, json_at(seen, "record")));

    return check_plan_decide(&(struct check_facts){
        json_at(seen, "instance"),
        json_build(arena, "[%p, %p]", json_at(seen, "pod"), json_at(seen, "server")), &record, now,
        checked_at, HEALTH, MAINTENANCE});
}

TEST(what_a_check_covers)
{
    enum {
        RESTARTED = 0,
        HAS_TICKED = NOON - HEALTH,
        BETWEEN_TICKS = NOON,
        LONG_AGO = NOON - MAINTENANCE
    };
    static const struct {
        const char *name, *change;
        time_t checked_at;
        const char *expected;
    } rows[] = {
        {"between ticks", "{}", BETWEEN_TICKS, "timer"},
        {"at a tick", "{}", HAS_TICKED, "look timer"},
        {"after a maintenance tick", "{}", LONG_AGO, "look count list timer"},
        {"without spec.apps", "{record: {setup: {apps: null}}}", LONG_AGO, "look count timer"},
        {"a spare", "{instance: {metadata: {labels: {assigned: 'false'}}}}", LONG_AGO,
         "look list timer"},
        {"during a handover", STATUS("desired: {configuration: d}"), LONG_AGO, "look count timer"},
        {"during a backup", OPERATION("backup"), LONG_AGO, "look count timer"},
        {"on demand", ASKS, BETWEEN_TICKS, "look count timer"},

        {"a restart brings none forward", "{}", RESTARTED, "timer"},
        {"nor for an old request", ASKS, RESTARTED, "timer"},
        {"nor for old trouble", STATUS(FOUND), RESTARTED, "timer"},

        {"in trouble", STATUS(FOUND), BETWEEN_TICKS, "look timer"},
        {"its pod has turned unready", "{pod: {status: {conditions: []}}}", BETWEEN_TICKS,
         "look timer"},
        {"its database's has",
         "{server: {metadata: {labels: {app.kubernetes.io/component: database}}}}", BETWEEN_TICKS,
         "look timer"},
        {"its container starts", CONTAINER("state: {running: {startedAt: " AT("11:59:50") "}}"),
         HAS_TICKED, "timer"},
        {"and is late", CONTAINER("state: {running: {startedAt: " AT("11:59:20") "}}"),
         BETWEEN_TICKS, "look timer"},
        {"its container has ended", CONTAINER("state: {terminated: {}}"), HAS_TICKED, "timer"},
        {"and keeps crashing", CONTAINER("state: {waiting: {}}"), HAS_TICKED, ""},
        {"no pod", "{pod: null}", HAS_TICKED, ""},
        {"a pod that goes", "{pod: {metadata: {deletionTimestamp: now}}}", HAS_TICKED, ""},
        {"a finding outlives it", "{pod: null, instance: {status: {" FOUND "}}}", HAS_TICKED,
         "timer"},

        {"being installed", "{record: {applied: {installed: false}}}", HAS_TICKED, "timer"},
        {"being upgraded", STATUS(FOUND ", desired: {version: 34.0.1}"), HAS_TICKED,
         "forget timer"},
        {"being released", STATUS(FOUND ", achieved: {release: changing}"), HAS_TICKED, "timer"},
        {"its servers restart", OPERATION("release"), HAS_TICKED, "timer"},
    };

    array_each (row, rows) {
        struct check_plan plan = plan_for(arena, row->change, row->checked_at, NOON);
        about(row->name);
        expect_text(
            text_trim(arena,
                      text_format(arena, "%s%s%s%s%s", plan.is_due ? "look " : "",
                                  plan.counts_usage ? "count " : "", plan.lists_apps ? "list " : "",
                                  plan.forgets ? "forget " : "", plan.next > NOON ? "timer" : "")),
            row->expected);
    }
}

TEST(a_check_comes_once_in_each_period_and_sooner_in_fresh_trouble)
{
    time_t tick = plan_for(arena, "{}", NOON, NOON).next;

    expect_number(tick % HEALTH, schedule_tick_offset("i", HEALTH));
    expect(!plan_for(arena, "{}", NOON, tick - 1).is_due);
    expect(plan_for(arena, "{}", NOON, tick).is_due);
    expect(!plan_for(arena, "{}", tick, tick).is_due);
    expect_number(plan_for(arena, "{}", tick, tick).next, tick + HEALTH);

    const char *failed = STATUS("health: {reason: NotServing}, conditions: [{type: Ready, status: "
                                "'False', lastTransitionTime: " AT("12:00:00") "}]");
    expect(plan_for(arena, failed, NOON, NOON).next < NOON + 10);
    expect_number(plan_for(arena, failed, NOON, tick + 10L * HEALTH).next, tick + 11L * HEALTH);
}

#define WELL "{free: 9000000, installed: true, maintenance: false, web: {status: 200}}"
#define THROWS(classes, message) "{exception: {classes: ' " classes "', message: '" message "'}}"

TEST(the_finding_names_the_cause)
{
    static const struct {
        const char *answer, *reason, *words;
        bool is_starting;
    } rows[] = {
        {"{}"},
        {"{web: {status: 302}}"},
        {"{web: {status: 401}}"},
        {"{free: null}"},
        {"{maintenance: true}", "MaintenanceMode", "maintenance:mode --off"},
        {"{needsDbUpgrade: true}", "UpgradeUnfinished", "occ upgrade"},
        {"{installed: false}", "NotServing", "do not install it again"},
        {"{freeForConfig: 0}", "VolumeFull", "full"},
        {"{web: {status: 0, error: Connection refused}}", "NotServing", "(Connection refused)"},
        {"{web: {status: 500}}", "NotServing", "HTTP 500"},
        {"{web: {status: 404}}", "NotServing", "HTTP 404"},
        {"{free: 4096}", "VolumeFull", "persistence.size"},
        {"{free: 0, exception: {classes: PDOException}}", "VolumeFull", "full"},
        {THROWS("Doctrine\\DBAL\\Exception", "Connection refused"), "DatabaseUnreachable",
         "the database does not answer (Connection refused)"},
        {THROWS("PDOException", "FATAL: password authentication failed"), "DatabaseUnreachable",
         "the database refuses the login"},
        {THROWS("PDOException", "[1045] Access denied for user"), "DatabaseUnreachable",
         "the database refuses the login"},
        {THROWS("RedisException", "Connection refused"), "DatabaseUnreachable",
         "Redis does not answer"},
        {THROWS("RedisException", "WRONGPASS invalid"), "DatabaseUnreachable",
         "Redis refuses the login"},
        {THROWS("ParseError", "syntax error in Redis.php"), "NotServing", "fails as it starts"},
        {"{exception: 7}", "NotServing", "fails as it starts"},

        {"{web: {status: 0}}", .is_starting = true},
        {"{maintenance: true}", .is_starting = true},
        {"{web: {status: 500}}", "NotServing", "HTTP 500", true},
        {THROWS("PDOException", "no route"), "DatabaseUnreachable", "no route", true},
    };

    array_each (row, rows) {
        struct finding finding = finding_judge(
            arena, &(struct probe){tree_over(WELL, row->answer), .has_served = !row->is_starting});
        about(row->answer);
        expect_text(reason_name(finding.reason), row->reason);
        if (row->words)
            expect_mention(finding.message, row->words);
    }
    about("no answer");
    expect_mention(finding_judge(arena, &(struct probe){.gist = "out of memory"}).message,
                   "out of memory");
    expect(finding_judge(arena, &(struct probe){.timed_out = true}).reason ==
           REASON_DATABASE_UNREACHABLE);
}

TEST(a_pod_that_starts_refutes_only_what_it_can_see)
{
    struct probe probe = {tree_over(WELL, "{web: {status: 0}}"), .before = {REASON_NOT_SERVING}};

    expect(finding_judge(arena, &probe).reason == REASON_NOT_SERVING);
    probe.before.reason = REASON_DATABASE_UNREACHABLE;
    expect(!finding_judge(arena, &probe).reason);
}

TEST(only_another_cause_is_news)
{
    struct finding down = {REASON_DATABASE_UNREACHABLE, "Redis does not answer (port 1); start it"};

    expect(finding_is_same(down, (struct finding){down.reason, "Redis does not answer (port 2)"}));
    expect(!finding_is_same(down, (struct finding){down.reason, "Redis refuses the login (no)"}));
    expect(!finding_is_same(down, finding_of(NULL)));
    expect(finding_is_same((struct finding){0}, finding_of(NULL)));
}

TEST(a_finding_replaces_ready_and_symptoms_but_no_other_cause)
{
    static const struct example rows[] = {
        {"Ready", "VolumeFull"},
        {"WaitingForPods", "VolumeFull"},
        {"OccFailed", "VolumeFull"},
        {"Upgrading", "Upgrading"},
        {"Restoring", "Restoring"},
        {"Suspended", "Suspended"},
        {"SecretNotFound", "SecretNotFound"},
    };
    json_object *instance = tree("{status: {health: {reason: VolumeFull, message: full}}}");
    struct verdict ready = {PHASE_READY, REASON_READY, ""};

    array_each (row, rows) {
        struct verdict otherwise = {.reason = reason_parse(row->given)};
        expect_text(reason_name(finding_verdict(arena, instance, otherwise, NULL).reason),
                    row->expected);
    }
    expect(finding_verdict(arena, instance, ready, NULL).phase == PHASE_FAILED);
    expect_text(finding_verdict(arena, instance, ready, "a pod is stuck").message,
                "full; a pod is stuck");
    expect(finding_verdict(arena, tree("{}"), ready, "a pod is stuck").phase == PHASE_READY);
}

TEST(when_background_jobs_are_overdue)
{
    static const char *const usual =
        "{instance: {status: {conditions: [{type: CronHealthy}]}},"
        " pod: {metadata: {creationTimestamp: " AT(
            "10:00:00") "}},"
                        " cron: {mode: cron, installedAt: 3600, lastRun: 39600}}";
    static const struct example rows[] = {
        {"{}", "1970-01-01T11:00:00Z"},
        {"{cron: {lastRun: 41401}}", NULL},
        {"{cron: {lastRun: 0}}", "1970-01-01T01:00:00Z"},
        {"{cron: {lastRun: 0, installedAt: 43000}}", NULL},
        {"{cron: {mode: none}}", NULL},
        {"{instance: {status: {conditions: []}}}", NULL},
        {"{pod: {metadata: {creationTimestamp: " AT("11:55:00") "}}}", NULL},
        {"{pod: {metadata: {creationTimestamp: " AT(
             "11:55:00") "}}, instance: {status: {health: {cronStalledAt: earlier}}}}",
         "earlier"},
    };

    array_each (row, rows) {
        json_object *seen = tree_over(usual, row->given);
        about(row->given);
        expect_text(readings_cron_stalled_at(arena, json_at(seen, "instance"), json_at(seen, "pod"),
                                             json_at(seen, "cron"), NOON),
                    row->expected);
    }
}

TEST(usage_is_whole_or_absent)
{
    const char *counted = "{users: 2, activeUsers: 1, files: 3, bytes: 5000000000, more: 1}";

    expect_json(readings_usage(arena, tree(counted), tree("{free: 7}"), NOON),
                "{users: 2, activeUsers: 1, files: 3, bytes: 5000000000, volumeBytesFree: 7, "
                "measuredAt: " AT("12:00:00") "}");
    expect(!readings_usage(arena, tree_over(counted, "{users: false}"), NULL, NOON));
    expect(!readings_usage(arena, tree_over(counted, "{bytes: -1}"), NULL, NOON));
    expect(!readings_usage(arena, NULL, NULL, NOON));
}

TEST(only_apps_that_differ_from_the_status_are_news)
{
    struct record record = record_with(arena, "{setup: {apps: {declared: {deck: true}}}}");
    json_object *instance =
        tree("{status: {apps: {installed: [deck], missing: [], disabled: []}}}");

    expect(!readings_show_other_apps(instance, &record, tree("{enabled: {deck: '1', x: '1'}}")));
    expect(readings_show_other_apps(instance, &record, tree("{disabled: {deck: '1'}}")));
    expect(readings_show_other_apps(instance, &record, tree("{enabled: {x: '1'}}")));
}
