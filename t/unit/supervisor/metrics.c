/* Series, and how they are printed. */
#include "t/unit/harness.h"

#include "supervisor/metrics.h"

TEST(a_histogram_counts_at_most)
{
    struct metrics *metrics = metrics_new(arena);
    static const double times[] = {0.5, 1, 1.5, 5000};

    array_each (seconds, times)
        metrics_observe(metrics, METRIC_JOB_TIME, "kind=\"a\"", *seconds);
    const char *page = metrics_print(arena, metrics);
    expect_mention(page, "job_duration_seconds_bucket{kind=\"a\",le=\"0.25\"} 0\n");
    expect_mention(page, "job_duration_seconds_bucket{kind=\"a\",le=\"1\"} 2\n");
    expect_mention(page, "job_duration_seconds_bucket{kind=\"a\",le=\"900\"} 3\n");
    expect_mention(page, "job_duration_seconds_bucket{kind=\"a\",le=\"+Inf\"} 4\n");
    expect_mention(page, "job_duration_seconds_sum{kind=\"a\"} 5003\n");
}

TEST(a_series_goes_with_its_last_share)
{
    struct metrics *metrics = metrics_new(arena);

    metrics_share(metrics, METRIC_SPARES_AVAILABLE, "pool=\"a\"", +1, 0);
    metrics_share(metrics, METRIC_SPARES_AVAILABLE, "pool=\"a\"", +1, 1);
    expect_mention(metrics_print(arena, metrics), "{pool=\"a\"} 1\n");
    metrics_share(metrics, METRIC_SPARES_AVAILABLE, "pool=\"a\"", -1, 1);
    expect_mention(metrics_print(arena, metrics), "{pool=\"a\"} 0\n");
    metrics_share(metrics, METRIC_SPARES_AVAILABLE, "pool=\"a\"", -1, 0);
    expect_no_mention(metrics_print(arena, metrics), "{pool=");
}

TEST(a_label_cannot_break_out)
{
    expect_text(metrics_escape(arena, "a\"} 1\nb\\"), "a\\\"} 1 b\\\\");
}
