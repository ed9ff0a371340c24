/* From an instance to its gauges, and from all of them to lines. */
#include "supervisor/tenant_metrics.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "supervisor/metrics.h"

#define ABSENT LONG_MIN /* the tenant has no such series */

typedef long reader(json_object *instance, const char *source);

static long read_one(json_object *instance, const char *source)
{
    return 1;
}

/* Nobody is to work in a retained instance. */
static long read_ready(json_object *instance, const char *source)
{
    return instance_is_retained(instance) ? ABSENT
                                          : condition_is_true(object_condition(instance, source));
}

static long read_not_false(json_object *instance, const char *source)
{
    json_object *condition = object_condition(instance, source);

    return condition ? !text_equal(json_text(condition, "status"), "False") : ABSENT;
}

static long read_number(json_object *instance, const char *source)
{
    return json_integer(instance, source, ABSENT);
}

static long read_time(json_object *instance, const char *source)
{
    time_t then;

    return timestamp_parse(json_text(instance, source), &then) ? (long)then : ABSENT;
}

static long read_newest_size(json_object *instance, const char *source)
{
    return json_integer(json_element(json_at(instance, source), 0), "bytes", ABSENT);
}

/* An instance has this condition just while its backups are on. */
#define BACKUPS "BackupsHealthy"

static const struct gauge {
    const char *name;
    reader *read;
    const char *source, *help;
    const char *needs; /* a condition, without which there is no series */
} gauges[] = {
    {"tenant_info", read_one, NULL,
     "Always 1; the labels have its version, its phase and the reason for that."},
    {"tenant_ready", read_ready, "Ready", "1 while its users can work."},
    {"tenant_cron_healthy", read_not_false, "CronHealthy",
     "0 while its CronHealthy is False, else 1."},
    {"tenant_users", read_number, "status.usage.users", "Its accounts."},
    {"tenant_active_users", read_number, "status.usage.activeUsers",
     "Those that logged in within 30 days."},
    {"tenant_files", read_number, "status.usage.files", "Its users' files."},
    {"tenant_usage_bytes", read_number, "status.usage.bytes", "The size of those files."},
    {"tenant_volume_free_bytes", read_number, "status.usage.volumeBytesFree",
     "What is left on its volume."},
    {"tenant_usage_measured_timestamp_seconds", read_time, "status.usage.measuredAt",
     "When its usage was counted."},
    {"backup_healthy", read_not_false, BACKUPS,
     "0 while an instance's BackupsHealthy is False, else 1."},
    {"backup_enabled_timestamp_seconds", read_time, "status.backups.since",
     "When an instance's backups were switched on.", BACKUPS},
    {"backup_last_success_timestamp_seconds", read_time, "status.backups.lastSuccessAt",
     "The time of an instance's newest backup.", BACKUPS},
    {"backup_next_timestamp_seconds", read_time, "status.backups.nextAt",
     "When a scheduled backup is due; in the past until it succeeds.", BACKUPS},
    {"backup_last_verified_timestamp_seconds", read_time, "status.backups.lastVerifiedAt",
     "When an instance's repository was last found sound.", BACKUPS},
    {"backup_size_bytes", read_newest_size, "status.backups.snapshots",
     "The size of all that an instance's newest backup holds.", BACKUPS},
};

/* One allocation. */
struct tenant {
    long values[COUNT_OF(gauges)];
    const char *labels;   /* those of tenant_info, which begin with everybody's */
    size_t common_length; /* of that beginning */
    char key[];
};

struct tenant_metrics {
    struct tenant **sorted; /* by key */
    size_t count, capacity;
};

static void release(void *resource)
{
    struct tenant_metrics *tenants = resource;

    for (size_t i = 0; i < tenants->count; i++)
        free(tenants->sorted[i]);
    free(tenants->sorted);
}

struct tenant_metrics *tenant_metrics_new(struct arena *arena)
{
    return arena_keep(arena, arena_alloc(arena, sizeof(struct tenant_metrics)), release);
}

static struct tenant *measure(const char *key, json_object *instance)
{
    SCOPED_ARENA(arena);
    const char *common =
        text_format(arena, "object=\"%s\",claim=\"%s\"", metrics_escape(arena, key),
                    metrics_escape(arena, object_annotation(instance, ANNOTATION_CLAIM)));
    const char *labels = text_format(
        arena, "%s,version=\"%s\",phase=\"%s\",reason=\"%s\"", common,
        metrics_escape(arena, json_text(instance, "status.version")),
        metrics_escape(arena, text_or(json_text(instance, "status.phase"), "Pending")),
        metrics_escape(arena, json_text(object_condition(instance, "Ready"), "reason")));
    size_t key_size = strlen(key) + 1, labels_size = strlen(labels) + 1;
    struct tenant *tenant = memory_alloc(sizeof *tenant + key_size + labels_size);

    tenant->labels = memcpy(mempcpy(tenant->key, key, key_size), labels, labels_size);
    tenant->common_length = strlen(common);
    array_each (gauge, gauges)
        tenant->values[gauge - gauges] = !gauge->needs || object_condition(instance, gauge->needs)
                                             ? gauge->read(instance, gauge->source)
                                             : ABSENT;
    return tenant;
}

/* The position of the first tenant whose key is greater. */
static size_t find_after(const struct tenant_metrics *tenants, const char *key)
{
    size_t low = 0, high = tenants->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(tenants->sorted[middle]->key, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct tenant_metrics *tenants, size_t at, struct tenant *tenant)
{
    if (tenants->count == tenants->capacity) {
        tenants->capacity = 2 * tenants->capacity + 16;
        tenants->sorted =
            memory_resize(tenants->sorted, tenants->capacity, sizeof(struct tenant *));
    }
    memmove(tenants->sorted + at + 1, tenants->sorted + at,
            (tenants->count++ - at) * sizeof(struct tenant *));
    tenants->sorted[at] = tenant;
}

/* instance_is_spare() is false for one that is being deleted. */
static bool is_in_use(json_object *instance)
{
    return instance && (instance_is_assigned(instance) ||
                        !text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_NO));
}

void tenant_metrics_note(struct tenant_metrics *tenants, const char *key, json_object *instance)
{
    size_t after = find_after(tenants, key);
    struct tenant *tenant = is_in_use(instance) ? measure(key, instance) : NULL;

    if (after == 0 || !text_equal(tenants->sorted[after - 1]->key, key)) {
        if (tenant)
            insert(tenants, after, tenant);
        return;
    }
    struct tenant **place = tenants->sorted + after - 1;
    free(*place);
    if (tenant)
        *place = tenant;
    else
        memmove(place, place + 1, (tenants->count-- - after) * sizeof(struct tenant *));
}

static void print(struct buffer *page, const char *text)
{
    buffer_append(page, text, strlen(text));
}

static void print_heading(struct buffer *page, const struct gauge *gauge)
{
    SCOPED_ARENA(arena);

    print(page,
          text_format(arena, "# HELP " METRICS_PREFIX "%s %s\n# TYPE " METRICS_PREFIX "%s gauge\n",
                      gauge->name, gauge->help, gauge->name));
}

static void print_sample(struct buffer *page, const struct gauge *gauge,
                         const struct tenant *tenant)
{
    long value = tenant->values[gauge - gauges];
    char end[sizeof "} -9223372036854775807\n"];

    if (value == ABSENT || snprintf(end, sizeof end, "} %ld\n", value) < 0)
        return;
    print(page, METRICS_PREFIX);
    print(page, gauge->name);
    print(page, "{");
    buffer_append(page, tenant->labels,
                  gauge->read == read_one ? strlen(tenant->labels) : tenant->common_length);
    print(page, end);
}

void tenant_metrics_print(const struct tenant_metrics *tenants, struct tenant_cursor *cursor,
                          struct buffer *page, size_t length)
{
    while (cursor->gauge < COUNT_OF(gauges) && page->length < length) {
        const struct gauge *gauge = &gauges[cursor->gauge];
        size_t next = find_after(tenants, cursor->after);
        if (!*cursor->after)
            print_heading(page, gauge);
        /* At least one, or the heading would come again. */
        for (bool has_room = true; has_room && next < tenants->count;
             has_room = page->length < length)
            print_sample(page, gauge, tenants->sorted[next++]);
        if (next == tenants->count)
            *cursor = (struct tenant_cursor){cursor->gauge + 1};
        else
            (void)snprintf(cursor->after, sizeof cursor->after, "%s",
                           tenants->sorted[next - 1]->key);
    }
}
