/* Comparing what jobs have read with what has changed since. */
#include "supervisor/drift.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "lib/base/random.h"
#include "lib/config/config.h"
#include "supervisor/table.h"
#include "supervisor/timer.h"

/* In place of a link: the topic is one object, by its key. */
#define BY_KEY LINK_COUNT

/* A topic is the hash of a question to the cache. Two that collide cost one needless run. */
struct change_of_topic {
    uint64_t topic;
    uint64_t serial;
};

/* What the last run of one job has read. */
struct reading {
    char *key;
    uint64_t since; /* the serial of the last change before that run */
    uint64_t *topics;
    size_t count;
};

struct drift {
    const struct supervisor *supervisor;
    struct table readings[JOB_KIND_COUNT];
    size_t reading_count;

    struct change_of_topic *changes; /* since the last tick */
    size_t count, capacity;
    uint64_t serial;
    ev_timer timer;
};

/* FNV-1a. */
static uint64_t topic_of(long kind, long link, const char *text)
{
    const uint64_t prime = 0x100000001b3;
    uint64_t hash = (((0xcbf29ce484222325 ^ (uint64_t)kind) * prime) ^ (uint64_t)link) * prime;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * prime;
    return hash;
}

static double period_of(const struct drift *drift)
{
    return config_seconds(drift->supervisor->config, "timers.drift");
}

static int by_topic(const void *one, const void *other)
{
    uint64_t first = ((const struct change_of_topic *)one)->topic;
    uint64_t second = ((const struct change_of_topic *)other)->topic;

    return (first > second) - (first < second);
}

/* Leaves the last change of each topic. */
static void sort_changes(struct drift *drift)
{
    struct change_of_topic *changes = drift->changes;
    size_t kept = 0;

    if (drift->count == 0)
        return;
    qsort(changes, drift->count, sizeof *changes, by_topic);
    for (size_t i = 1; i < drift->count; i++) {
        if (changes[i].topic != changes[kept].topic)
            changes[++kept] = changes[i];
        else if (changes[i].serial > changes[kept].serial)
            changes[kept] = changes[i];
    }
    drift->count = kept + 1;
}

static void add_change(struct drift *drift, uint64_t topic)
{
    enum { LEAST_ROOM = 64 };

    if (drift->count == drift->capacity) {
        sort_changes(drift);
        drift->capacity = 2 * drift->count + LEAST_ROOM;
        drift->changes = memory_resize(drift->changes, drift->capacity, sizeof *drift->changes);
    }
    drift->changes[drift->count++] = (struct change_of_topic){topic, ++drift->serial};
}

void drift_note_change(struct drift *drift, enum kind kind, const char *key)
{
    if (!drift || drift->reading_count == 0)
        return;
    const struct cached *entry = cache_find(drift->supervisor->cache, kind, key);

    add_change(drift, topic_of(kind, BY_KEY, key));
    for (unsigned i = 0; entry && i < entry->bucket_count; i++)
        add_change(drift, topic_of(kind, cache_bucket_link(entry->buckets[i]),
                                   cache_bucket_target(entry->buckets[i])));
    /* A reload may have shortened the period. */
    if (!ev_is_active(&drift->timer) ||
        ev_timer_remaining(EV_DEFAULT, &drift->timer) > period_of(drift))
        timer_set(&drift->timer, period_of(drift));
}

static void free_reading(void *record)
{
    struct reading *reading = record;

    free(reading->key);
    free(reading->topics);
    free(reading);
}

static void forget(struct drift *drift, enum job_kind job, const char *key)
{
    struct reading *reading = table_find(&drift->readings[job], key);

    if (!reading)
        return;
    table_remove(&drift->readings[job], reading);
    drift->reading_count--;
    free_reading(reading);
}

static void add_topic(struct reading *reading, uint64_t topic)
{
    reading->topics = memory_resize(reading->topics, reading->count + 1, sizeof topic);
    reading->topics[reading->count++] = topic;
}

void drift_begin_run(struct drift *drift, const struct task *task)
{
    if (!job_kinds[task->job].periodic)
        return;
    struct reading *reading = memory_alloc(sizeof *reading);

    forget(drift, task->job, task->key);
    *reading = (struct reading){memory_copy_text(task->key), drift->serial};
    add_topic(reading, topic_of(job_kinds[task->job].subject, BY_KEY, task->key));
    table_add(&drift->readings[task->job], reading);
    drift->reading_count++;
}

void drift_note_lookup(struct drift *drift, const struct task *task, json_object *lookup)
{
    struct reading *reading = table_find(&drift->readings[task->job], task->key);
    const char *key = json_text(lookup, "key"), *target = json_text(lookup, "target");
    long kind = json_integer(lookup, "kind", 0);

    /* The only other question is for a kind's availability, whose change wakes every job. */
    if (reading && key)
        add_topic(reading, topic_of(kind, BY_KEY, key));
    else if (reading && target)
        add_topic(reading, topic_of(kind, json_integer(lookup, "link", 0), target));
}

double drift_end_run(struct drift *drift, const struct task *task, bool from_cache_alone,
                     double again_after)
{
    if (!job_kinds[task->job].periodic || from_cache_alone)
        return again_after;
    double period = period_of(drift) * (1 - random_fraction() / 5);

    forget(drift, task->job, task->key);
    return again_after > 0 ? fmin(again_after, period) : period;
}

struct search {
    const struct drift *drift;
    json_object *overtaken; /* their keys */
};

static void collect_if_overtaken(void *record, void *context)
{
    const struct reading *reading = record;
    const struct search *search = context;

    for (size_t i = 0; i < reading->count; i++) {
        const struct change_of_topic wanted = {reading->topics[i]}, *change;
        change =
            bsearch(&wanted, search->drift->changes, search->drift->count, sizeof wanted, by_topic);
        if (change && change->serial > reading->since) {
            SCOPED_ARENA(arena);
            json_append(search->overtaken, json_string(arena, reading->key));
            return;
        }
    }
}

void drift_tick(struct drift *drift)
{
    sort_changes(drift);
    for (enum job_kind job = 0; job < JOB_KIND_COUNT && drift->count > 0; job++) {
        SCOPED_ARENA(arena);
        struct search search = {drift, json_build(arena, "[]")};
        table_each(&drift->readings[job], collect_if_overtaken, &search);
        json_each (key, search.overtaken) {
            forget(drift, job, json_text(key, ""));
            queue_add(drift->supervisor->queue, job, json_text(key, ""), PRIORITY_BACKGROUND);
        }
    }
    free(drift->changes);
    drift->changes = NULL;
    drift->count = drift->capacity = 0;
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    drift_tick(timer->data);
}

static void release(void *resource)
{
    struct drift *drift = resource;

    ev_timer_stop(EV_DEFAULT, &drift->timer);
    array_each (table, drift->readings)
        table_clear(table, free_reading);
    free(drift->changes);
}

struct drift *drift_new(struct arena *arena, const struct supervisor *supervisor)
{
    struct drift *drift = arena_alloc(arena, sizeof *drift);

    drift->supervisor = supervisor;
    ev_init(&drift->timer, on_due);
    drift->timer.data = drift;
    return arena_keep(arena, drift, release);
}
