/* What kubectl nextcloud says about backups and restores. */
#include "t/unit/harness.h"

#include <limits.h>
#include <stdlib.h>

#include "contrib/kubectl-nextcloud/doctor_backups.h"
#include "contrib/kubectl-nextcloud/last_backup.h"
#include "contrib/kubectl-nextcloud/progress.h"
#include "contrib/kubectl-nextcloud/restore_notice.h"

#define DAY(number) "'1970-01-" #number "T00:00:00Z'"
#define HEALTHY "conditions: [{type: BackupsHealthy, status: 'True'}]"
#define FAILING \
    "conditions: [{type: BackupsHealthy, status: 'False', reason: DiskFull, message: m}]"

enum { NOW = 9 * 86400 + 3600 }; /* an hour into the tenth */

static json_object *tenant(struct arena *arena, const char *name, const char *status)
{
    return json_build(arena,
                      "{kind: 'Nextcloud', metadata: {namespace: 't', name: %s}, status: %p}", name,
                      tree(status));
}

struct paper {
    struct screen screen;
    char *text;
    size_t length;
};

static struct screen *paper_open(struct paper *paper)
{
    paper->screen = (struct screen){memory_checked(open_memstream(&paper->text, &paper->length))};
    return &paper->screen;
}

static const char *paper_read(struct arena *arena, struct paper *paper)
{
    expect(fclose(paper->screen.file) == 0);
    return arena_keep(arena, paper->text, free);
}

TEST(a_backup_is_overdue_by_its_schedule_and_not_by_its_age)
{
    static const struct {
        const char *status, *cell, *explanation;
    } rows[] = {
        {"{backups: {lastSuccessAt: " DAY(10) "}}", "off", "backups.data"},
        {"{" HEALTHY ", backups: {lastSuccessAt: " DAY(04) ", nextAt: " DAY(11) "}}", "6d",
         "last 6d ago; next due at 1970-01-11"},
        {"{" HEALTHY ", backups: {lastSuccessAt: " DAY(03) ", nextAt: " DAY(10) "}}", "7d",
         "next due"},
        {"{" HEALTHY ", backups: {lastSuccessAt: " DAY(08) ", nextAt: " DAY(09) "}}", "2d, overdue",
         "overdue since 1970-01-09"},
        {"{" HEALTHY ", backups: {lastSuccessAt: " DAY(10) ", nextAt: " DAY(09) "}}", "60m",
         "last 60m ago"},
        {"{" HEALTHY ", backups: {lastSuccessAt: " DAY(08) "}}", "2d, overdue", "ago; overdue"},
        {"{" HEALTHY ", backups: {since: " DAY(05) ", nextAt: " DAY(11) "}}", "none yet",
         "none yet; next"},
        {"{" HEALTHY ", backups: {since: " DAY(05) ", nextAt: " DAY(06) "}}", "none, overdue",
         "none yet; overdue"},
        {"{" FAILING ", backups: {lastSuccessAt: " DAY(10) "}}", "60m, failing", "(DiskFull): m"},
        {"{" FAILING "}", "none, failing", "none yet; failing"},
    };

    array_each (row, rows) {
        json_object *backups = last_backup_summarize(arena, tenant(arena, "a", row->status));
        about(row->status);
        expect_text(last_backup_cell(arena, backups, NOW).text, row->cell);
        expect_mention(last_backup_explain(arena, backups, NOW), row->explanation);
    }
}

TEST(doctor_names_the_tenants_that_lack_a_recent_backup)
{
    static const struct {
        const char *name, *status;
        enum result result;
        const char *message;
    } joining[] = {
        {"good", "{" HEALTHY ", backups: {lastSuccessAt: " DAY(10) "}}", RESULT_OK, "(1 checked)"},
        {"new", "{" HEALTHY "}", RESULT_WARNING, "none yet for t/new;"},
        {"bare", "{}", RESULT_WARNING, "off (set backups.data) for t/bare; none yet"},
        {"late", "{" HEALTHY ", backups: {since: " DAY(01) "}}", RESULT_FAILED,
         "overdue for t/late; off"},
        {"full", "{" FAILING "}", RESULT_FAILED, "failing for t/full (DiskFull); overdue"},
    };
    struct visit visit = {.arena = arena};
    json_object *tenants = tree("[]");

    array_each (row, joining) {
        json_append(tenants, tenant(arena, row->name, row->status));
        struct finding found = doctor_backups_judge(&visit, tenants, NOW);
        about(row->name);
        expect_number(found.result, row->result);
        expect_mention(found.message, row->message);
        expect_no_mention(found.message, "t/good");
    }
    for (int i = 0; i < 100; i++)
        json_append(tenants, tenant(arena, "many", "{}"));
    expect_mention(doctor_backups_judge(&visit, tenants, NOW).message, "t/many and 95 more;");
}

TEST(the_notice_says_what_is_lost_and_whether_it_can_be_undone)
{
    json_object *subject = tenant(arena, "a", "{version: 34.0.1}");
    const char *snapshot = "{id: aaaaaaaa, time: " DAY(07) ", bytes: 2048, version: 34.0.1}";
    struct paper paper;

    restore_notice_show(paper_open(&paper), subject, tree_over(snapshot, "{exact: true}"), true,
                        NOW);
    const char *notice = paper_read(arena, &paper);
    expect_mention(notice, "of the Nextcloud t/a.");
    expect_mention(notice, "aaaaaaaa of 1970-01-07T00:00:00Z, 2.0 KiB\n");
    expect_mention(notice, " 34.0.1\n");
    expect_mention(notice, "of the last 3d ");
    expect_mention(notice, "is taken first");
    expect_no_mention(notice, "Not exact");

    restore_notice_show(paper_open(&paper), subject, tree_over(snapshot, "{version: 33.0.2}"),
                        false, NOW);
    notice = paper_read(arena, &paper);
    expect_mention(notice, "33.0.2, in place of 34.0.1");
    expect_mention(notice, "impossible");
    expect_mention(notice, "Not exact");

    subject = tenant(arena, "a", "{conditions: [{type: Ready, reason: RestoreFailed}]}");
    restore_notice_show(paper_open(&paper), subject, tree(snapshot), true, NOW);
    expect_no_mention(paper_read(arena, &paper), "is taken first");
}

TEST(a_terminal_gets_a_bar_and_a_log_gets_a_line_for_each_tenth)
{
    json_object *request = tree("{status: {phase: Running, percent: 47,"
                                " conditions: [{type: Complete, message: copying}]}}");
    struct paper paper;
    struct screen *screen = paper_open(&paper);

    expect_text(progress_step(arena, request, true), "Running: copying");
    expect_text(progress_step(arena, request, false), "Running: copying (40%)");
    expect_mention(progress_step(arena, tree("{}"), false), "Pending: the operator has not");

    screen_tick(screen, 0, 10);
    screen->is_terminal = true;
    screen_tick(screen, 1, 50);
    screen_tick(screen, 2, -1);
    expect_text(paper_read(arena, &paper),
                "\r\033[K|   1.0s  [===============               ]  50%\r\033[K|   2.0s");
}

TEST(sizes)
{
    static const struct {
        long bytes;
        const char *size;
    } rows[] = {{1023, "1023 B"}, {1536, "1.5 KiB"}, {3L << 30, "3.0 GiB"}, {LONG_MAX, "8.0 EiB"}};

    array_each (row, rows)
        expect_text(screen_size(arena, row->bytes), row->size);
}
