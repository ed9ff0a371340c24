/* Who may scrape, what a tenant's series say, and what a scrape of a large fleet costs. */
#include "t/unit/harness.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/clock.h"
#include "lib/config/config.h"
#include "lib/kube/object.h"
#include "supervisor/scrape.h"

TEST(who_may_read_the_metrics)
{
    static const struct {
        const char *http, *token, *authorization;
        enum scrape_access expected;
    } rows[] = {
        {"", NULL, NULL, SCRAPE_ALLOWED},
        {"listen: 'localhost:1'", NULL, NULL, SCRAPE_ALLOWED},
        {"listen: '[::1]:1'", NULL, NULL, SCRAPE_ALLOWED},
        {"listen: ':1'", NULL, NULL, SCRAPE_CLOSED},
        {"listen: '[::]:1'", NULL, NULL, SCRAPE_CLOSED},
        {"listen: '10.127.0.1:1'", NULL, "Bearer ", SCRAPE_CLOSED},
        {"listen: ':1', anonymousMetrics: true", NULL, NULL, SCRAPE_ALLOWED},
        {"tokenFile: /absent", NULL, "Bearer x", SCRAPE_CLOSED},
        {"", " \n", "Bearer ", SCRAPE_CLOSED},
        {"", "sesame\n", NULL, SCRAPE_NEEDS_TOKEN},
        {"", "sesame\n", "Bearer sesam", SCRAPE_NEEDS_TOKEN},
        {"", "sesame\n", "Bearer sesame2", SCRAPE_NEEDS_TOKEN},
        {"", "sesame\n", "Digest sesame", SCRAPE_NEEDS_TOKEN},
        {"", "sesame\n", "", SCRAPE_NEEDS_TOKEN},
        {"", "sesame\n", "Bearer sesame", SCRAPE_ALLOWED},
        {"listen: ':1'", "sesame", "bearer sesame", SCRAPE_ALLOWED},
    };

    array_each (row, rows) {
        about(text_format(arena, "row %td", row - rows));
        json_object *config =
            config_parse(arena, "", text_format(arena, "http: {%s}", row->http), error);
        expect(config);
        if (row->token)
            json_set(config, "http.tokenFile",
                     json_string(arena, scratch_file("token", row->token)));
        expect_number(scrape_check_access(config, json_text(config, "http.listen"),
                                          row->authorization, error),
                      row->expected);
    }
}

#define TENANT                                                                                    \
    "{metadata: {annotations: {k8s.bnerd.com/claim: t/c}}, status: {phase: Ready, version: "      \
    "33.0.2,"                                                                                     \
    " conditions: [{type: Ready, status: 'True', reason: Ready}, {type: CronHealthy, status: "    \
    "'False'}, {type: BackupsHealthy, status: 'True'}],"                                          \
    " usage: {users: 3, activeUsers: 0, files: 70, bytes: 9007199254740993, volumeBytesFree: 5, " \
    "measuredAt: '2030-01-01T00:00:01Z'},"                                                        \
    " backups: {since: '2029-01-01T00:00:00Z', lastSuccessAt: '2030-01-01T00:00:00Z', nextAt: "   \
    "'2030-01-02T00:00:00Z',"                                                                     \
    " lastVerifiedAt: '2030-01-01T00:00:00Z', snapshots: [{bytes: 123456789012}]}}}"
#define LABELS "{object=\"n/i\",claim=\"t/c\"} "

static void read_on(struct scrape *scrape, struct buffer *page, size_t pieces)
{
    char piece[7];

    for (size_t length; pieces-- > 0 && (length = scrape_read(scrape, piece, sizeof piece)) > 0;)
        buffer_append(page, piece, length);
}

static const char *page_of(struct arena *arena, json_object *instance)
{
    struct tenant_metrics *tenants = tenant_metrics_new(arena);
    struct buffer *page = buffer_new(arena, SIZE_MAX / 2);
    struct scrape *scrape = scrape_new("first\n", tenants);

    tenant_metrics_note(tenants, "n/i", tree(TENANT));
    tenant_metrics_note(tenants, "n/i", instance);
    read_on(scrape, page, SIZE_MAX);
    scrape_free(scrape);
    return buffer_text(page);
}

TEST(a_tenant_has_a_series_for_each_figure_that_is_known)
{
    const char *page = page_of(arena, tree(TENANT));

    expect(text_starts_with(page, "first\n# HELP "));
    expect_mention(page, "_tenant_info{object=\"n/i\",claim=\"t/"
                         "c\",version=\"33.0.2\",phase=\"Ready\",reason=\"Ready\"} 1\n");
    expect_mention(page, "_tenant_ready" LABELS "1\n");
    expect_mention(page, "_tenant_cron_healthy" LABELS "0\n");
    expect_mention(page, "_tenant_active_users" LABELS "0\n");
    expect_mention(page, "_tenant_usage_bytes" LABELS "9007199254740993\n");
    expect_mention(page, "_tenant_volume_free_bytes" LABELS "5\n");
    expect_mention(page, "_measured_timestamp_seconds" LABELS "1893456001\n");

    page = page_of(arena,
                   tree_over(TENANT, "{status: {usage: null, conditions: [], version: 'a\"b'}}"));
    expect_mention(page, "_tenant_ready" LABELS "0\n");
    expect_mention(page, "version=\"a\\\"b\"");
    expect_no_mention(page, "_bytes{");
    expect_no_mention(page, "_healthy{");

    page = page_of(arena, tree_over(TENANT, "{metadata: {labels: {assigned: retained}}}"));
    expect_no_mention(page, "_tenant_ready{");
    expect_mention(page, "_tenant_usage_bytes{");
    expect_no_mention(page_of(arena, tree("{metadata: {labels: {assigned: 'false'}}}")), "n/i");
    expect_no_mention(page_of(arena, NULL), "n/i");
}

static long count_of(const char *page, const char *part)
{
    long count = 0;

    for (; (page = strstr(page, part)); page++)
        count++;
    return count;
}

/* Prometheus refuses a page that has a heading twice. */
TEST(tenants_may_come_and_go_during_a_scrape)
{
    struct tenant_metrics *tenants = tenant_metrics_new(arena);
    struct buffer *page = buffer_new(arena, SIZE_MAX / 2);
    struct scrape *scrape = scrape_new("", tenants);
    json_object *instance = tree(TENANT);

    tenant_metrics_note(tenants, "n/5-stays", instance);
    for (int i = 0; i < 2000; i++) {
        tenant_metrics_note(tenants, text_format(arena, "n/%d", i * 7 % 10),
                            i % 3 ? instance : NULL);
        read_on(scrape, page, 3);
    }
    read_on(scrape, page, SIZE_MAX);
    scrape_free(scrape);
    expect_number(count_of(buffer_text(page), "# TYPE "), 15);
    expect_number(count_of(buffer_text(page), "n/5-stays"), 15);
}

/* With SCRAPE_FIGURES in the environment, it prints those of docs/performance.md. */
TEST(a_scrape_of_ten_thousand_tenants_comes_in_blocks)
{
    enum { TENANTS = 10000, SERIES = 15, HEADINGS = 2 * SERIES };
    static char block[32 << 10];
    json_object *instance = tree(TENANT);
    size_t before = mallinfo2().uordblks, most = 0, bytes = 0, lines = 0;
    struct tenant_metrics *tenants = tenant_metrics_new(arena);
    double all = 0, longest = 0;

    for (int i = 0; i < TENANTS; i++) {
        SCOPED_ARENA(scratch);
        int number = i * 7919 % TENANTS;
        object_set_annotation(instance, "k8s.bnerd.com/claim",
                              text_format(scratch, "customer-%d/files", number));
        tenant_metrics_note(
            tenants, text_format(scratch, "nc-calm-lake-%06d/nc-calm-lake-%06d", number, number),
            instance);
    }
    size_t held = mallinfo2().uordblks;
    struct scrape *scrape = scrape_new("", tenants);
    for (size_t length = 1; length > 0; bytes += length) {
        double began = clock_steady();
        length = scrape_read(scrape, block, sizeof block);
        double taken = clock_steady() - began;
        all += taken;
        longest = MAX(longest, taken);
        most = MAX(most, mallinfo2().uordblks);
        for (size_t i = 0; i < length; i++)
            lines += block[i] == '\n';
    }
    scrape_free(scrape);
    expect_number(lines, TENANTS * SERIES + HEADINGS);
    if (getenv("SCRAPE_FIGURES"))
        expect(printf("tenants hold %zu KiB, and a scrape %zu KiB more; %zu KiB in %.1f ms, the "
                      "longest block in %.2f ms\n",
                      (held - before) >> 10, (most - held) >> 10, bytes >> 10, all * 1000,
                      longest * 1000) > 0);
}
