/* Keeping and printing series. */
#include "supervisor/metrics.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "supervisor/table.h"

enum type { GAUGE, COUNTER, HISTOGRAM };

static const char *const type_names[] = {"gauge", "counter", "histogram"};

static const struct family {
    const char *name;
    enum type type;
    const char *help;
} families[METRIC_COUNT] = {
    [METRIC_BUILD_INFO] = {"build_info", GAUGE, "Always 1; the label has the version."},
    [METRIC_READY] = {"ready", GAUGE, "1 while /readyz answers 200."},
    [METRIC_LEADER] = {"leader", GAUGE, "1 while this operator runs the jobs, 0 on a standby."},
    [METRIC_CONFIG_OK] = {"config_last_reload_successful", GAUGE,
                          "0 if the last reload was refused, and an older configuration runs."},
    [METRIC_OBJECTS] = {"objects", GAUGE, "Objects by kind and phase."},
    [METRIC_SPARES_AVAILABLE] = {"pool_spares_available", GAUGE, "Ready spares in a pool."},
    [METRIC_SPARES_WANTED] = {"pool_spares_wanted", GAUGE, "A pool's spec.replicas."},
    [METRIC_SECRETS_FREE] = {"pool_secrets_free", GAUGE,
                             "Secrets left in a pool's s3 or mail stock."},
    [METRIC_SHARING_LOGINS] = {"instances_sharing_logins", GAUGE,
                               "Instances with the condition LoginShared."},
    [METRIC_POOL_MISSES] = {"pool_misses_total", COUNTER,
                            "Nextclouds that asked a pool, and got no Ready spare."},
    [METRIC_HANDOVER_TIME] = {"handover_seconds", HISTOGRAM,
                              "From a Nextcloud's creation until it is first Ready."},
    [METRIC_MISSING_APPS] = {"missing_apps", GAUGE,
                             "Declared apps that are absent, for each instance that has any."},
    [METRIC_WITHOUT_BACKUPS] = {"instances_without_backups", GAUGE,
                                "Instances in use whose backups are off."},
    [METRIC_QUEUE_DEPTH] = {"queue_depth", GAUGE, "Jobs that wait for a worker."},
    [METRIC_QUEUE_WAIT] = {"queue_wait_seconds", HISTOGRAM, "How long jobs waited for a worker."},
    [METRIC_JOBS] = {"jobs_total", COUNTER, "Jobs that have ended, by result."},
    [METRIC_JOB_TIME] = {"job_duration_seconds", HISTOGRAM, "How long jobs ran."},
    [METRIC_WORKERS] = {"workers", GAUGE, "Worker processes by state."},
    [METRIC_WORKER_RESTARTS] = {"worker_restarts_total", COUNTER,
                                "Workers that crashed, were killed for hanging or did not start."},
};

static const double bounds[] = {0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 900};

struct series {
    char *labels;
    double value;            /* a histogram's sum */
    long count;              /* of observations, or of shares */
    unsigned long at_most[]; /* a histogram's observations, for each bound */
};

struct metrics {
    struct table series[METRIC_COUNT];
};

static void free_series(void *record)
{
    struct series *series = record;

    free(series->labels);
    free(series);
}

static void release(void *resource)
{
    struct metrics *metrics = resource;

    array_each (table, metrics->series)
        table_clear(table, free_series);
}

struct metrics *metrics_new(struct arena *arena)
{
    return arena_keep(arena, arena_alloc(arena, sizeof(struct metrics)), release);
}

static struct series *series_of(struct metrics *metrics, enum metric metric, const char *labels)
{
    struct series *series = table_find(&metrics->series[metric], labels);
    size_t buckets = families[metric].type == HISTOGRAM ? COUNT_OF(bounds) : 0;

    if (!series) {
        series = memory_alloc(sizeof *series + buckets * sizeof *series->at_most);
        series->labels = memory_copy_text(labels);
        table_add(&metrics->series[metric], series);
    }
    return series;
}

void metrics_declare(struct metrics *metrics, enum metric metric, const char *labels)
{
    series_of(metrics, metric, labels);
}

void metrics_set(struct metrics *metrics, enum metric metric, const char *labels, double value)
{
    series_of(metrics, metric, labels)->value = value;
}

void metrics_add(struct metrics *metrics, enum metric metric, const char *labels, double amount)
{
    series_of(metrics, metric, labels)->value += amount;
}

void metrics_observe(struct metrics *metrics, enum metric metric, const char *labels,
                     double seconds)
{
    struct series *series = series_of(metrics, metric, labels);

    series->value += seconds;
    series->count++;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        series->at_most[i] += seconds <= bounds[i];
}

void metrics_share(struct metrics *metrics, enum metric metric, const char *labels, int sign,
                   double share)
{
    struct series *series = series_of(metrics, metric, labels);

    series->value += sign * share;
    series->count += sign;
    if (series->count == 0) {
        table_remove(&metrics->series[metric], series);
        free_series(series);
    }
}

const char *metrics_escape(struct arena *arena, const char *value)
{
    char *line = text_format(arena, "%s", text_or(value, ""));
    char *escaped = arena_alloc(arena, 2 * strlen(line) + 1), *next = escaped;

    text_make_one_line(line);
    for (; *line; line++) {
        if (*line == '"' || *line == '\\')
            *next++ = '\\';
        *next++ = *line;
    }
    return escaped;
}

struct page {
    struct buffer *text;
    const struct family *family;
};

static void print(const struct page *page, const char *text)
{
    buffer_append(page->text, text, strlen(text));
}

static void print_sample(struct arena *arena, const struct page *page, const char *suffix,
                         const char *labels, double value)
{
    print(page, text_format(arena, METRICS_PREFIX "%s%s%s%s%s %.15g\n", page->family->name, suffix,
                            *labels ? "{" : "", labels, *labels ? "}" : "", value));
}

static void print_series(void *record, void *context)
{
    SCOPED_ARENA(arena);
    const struct series *series = record;
    const struct page *page = context;
    const char *labels = series->labels;

    if (page->family->type != HISTOGRAM) {
        print_sample(arena, page, "", labels, series->value);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        print_sample(arena, page, "_bucket", text_format(arena, "%s,le=\"%g\"", labels, bounds[i]),
                     (double)series->at_most[i]);
    print_sample(arena, page, "_bucket", text_format(arena, "%s,le=\"+Inf\"", labels),
                 (double)series->count);
    print_sample(arena, page, "_sum", labels, series->value);
    print_sample(arena, page, "_count", labels, (double)series->count);
}

const char *metrics_print(struct arena *arena, const struct metrics *metrics)
{
    struct page page = {buffer_new(arena, SIZE_MAX / 2)};

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct family *family = page.family = &families[metric];
        print(&page,
              text_format(arena, "# HELP " METRICS_PREFIX "%s %s\n# TYPE " METRICS_PREFIX "%s %s\n",
                          family->name, family->help, family->name, type_names[family->type]));
        table_each(&metrics->series[metric], print_series, &page);
    }
    return buffer_text(page.text);
}
