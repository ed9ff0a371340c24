/* Counting objects, spares and missing apps, and timing handovers. */
#include "supervisor/object_metrics.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "supervisor/metrics.h"
#include "supervisor/table.h"

#define FROM_SPARE "source=\"spare\""
#define FROM_SCRATCH "source=\"fresh\""

/* A claim that has not been Ready yet. */
struct handover {
    char *key;
    double created_at;
    bool got_spare;
};

struct object_metrics {
    const struct supervisor *supervisor;
    struct table handovers;
    struct tenant_metrics *tenants;
};

static const char *phase_in_status(json_object *object)
{
    return text_or(json_text(object, "status.phase"), "Pending");
}

static const char *phase_of_installation(json_object *installation)
{
    const char *ready = json_text(installation, "status.conditions.Ready.status");
    const char *fetched = json_text(installation, "status.conditions.ManifestsRetrieved.status");

    if (text_equal(ready, "False") || text_equal(fetched, "False"))
        return "Failed";
    return text_equal(ready, "True") ? "Ready" : "Pending";
}

static const char *pool_labels(struct arena *arena, const char *pool)
{
    return text_format(arena, "pool=\"%s\"", metrics_escape(arena, pool));
}

static void count_pool(struct arena *arena, struct metrics *metrics, const char *key,
                       json_object *pool, int sign)
{
    const char *labels = pool_labels(arena, key);

    metrics_share(metrics, METRIC_SPARES_WANTED, labels, sign,
                  (double)json_integer(pool, "spec.replicas", 0));
    metrics_share(metrics, METRIC_SPARES_AVAILABLE, labels, sign, 0);
    metrics_declare(metrics, METRIC_POOL_MISSES, labels);
    json_each_member (stock, json_at(pool, "status.freeSecrets"))
        metrics_share(
            metrics, METRIC_SECRETS_FREE,
            text_format(arena, "%s,stock=\"%s\"", labels, metrics_escape(arena, stock.key)), sign,
            (double)json_integer(stock.value, "", 0));
}

static void count_instance(struct arena *arena, struct metrics *metrics, const char *key,
                           json_object *instance, int sign)
{
    size_t missing = json_count(json_at(instance, "status.apps.missing"));

    if (instance_is_spare(instance) && instance_is_ready(instance))
        metrics_share(metrics, METRIC_SPARES_AVAILABLE,
                      pool_labels(arena, object_label(instance, LABEL_POOL)), sign, 1);
    if (missing > 0)
        metrics_share(metrics, METRIC_MISSING_APPS,
                      text_format(arena, "object=\"%s\"", metrics_escape(arena, key)), sign,
                      (double)missing);
    metrics_share(metrics, METRIC_SHARING_LOGINS, "", sign,
                  condition_is_true(object_condition(instance, "LoginShared")));
    /* An instance has the condition just while its backups are on. */
    if (!instance_is_spare(instance) && !instance_is_retained(instance))
        metrics_share(metrics, METRIC_WITHOUT_BACKUPS, "", sign,
                      !object_condition(instance, "BackupsHealthy"));
}

static void free_handover(void *record)
{
    struct handover *handover = record;

    free(handover->key);
    free(handover);
}

/* The object gives whole seconds; an event that arrives within that second says it better. */
static double creation_time(const struct change *change)
{
    return fmin(ev_time(), (double)object_created(change->after) + 1);
}

static void follow_claim(struct arena *arena, struct object_metrics *counts,
                         const struct change *change)
{
    struct handover *handover = table_find(&counts->handovers, change->key);
    bool ready = text_equal(json_text(change->after, "status.phase"), "Ready");
    bool same = text_equal(object_uid(change->before), object_uid(change->after));

    if (handover && ready && same && counts->supervisor->leading)
        metrics_observe(counts->supervisor->metrics, METRIC_HANDOVER_TIME,
                        handover->got_spare ? FROM_SPARE : FROM_SCRATCH,
                        fmax(ev_time() - handover->created_at, 0));
    if (handover && (ready || !same)) {
        table_remove(&counts->handovers, handover);
        free_handover(handover);
    }
    if (change->after && !same && !object_annotation(change->after, ANNOTATION_HANDED_OVER)) {
        handover = memory_alloc(sizeof *handover);
        *handover = (struct handover){memory_copy_text(change->key), creation_time(change)};
        table_add(&counts->handovers, handover);
    }
}

static bool asks_a_pool(struct arena *arena, const struct object_metrics *counts,
                        const char *claim_key)
{
    const struct cached *claim = cache_find(counts->supervisor->cache, KIND_CLAIM, claim_key);
    return json_at(cache_entry_object(arena, claim), "spec.poolSelector");
}

static void follow_instance(struct arena *arena, struct object_metrics *counts,
                            const struct change *change)
{
    const char *claim = object_annotation(change->after, ANNOTATION_CLAIM);
    struct handover *handover = claim ? table_find(&counts->handovers, claim) : NULL;
    bool just_bound = instance_is_assigned(change->after) &&
                      (change->before ? instance_is_spare(change->before) : !change->listed);

    tenant_metrics_note(counts->tenants, change->key, change->after);
    if (!handover || !just_bound)
        return;
    handover->got_spare = instance_is_ready(change->before);
    if (!handover->got_spare && counts->supervisor->leading && asks_a_pool(arena, counts, claim))
        metrics_add(counts->supervisor->metrics, METRIC_POOL_MISSES,
                    pool_labels(arena, object_label(change->after, LABEL_POOL)), 1);
}

/* A kind without a row has no metrics. */
static const struct measure {
    const char *(*phase)(json_object *object);
    void (*count)(struct arena *arena, struct metrics *metrics, const char *key,
                  json_object *object, int sign);
    void (*follow)(struct arena *arena, struct object_metrics *counts, const struct change *change);
} measures[KIND_COUNT] = {
    [KIND_POOL] = {phase_in_status, count_pool},
    [KIND_CLAIM] = {phase_in_status, .follow = follow_claim},
    [KIND_INSTANCE] = {phase_in_status, count_instance, follow_instance},
    [KIND_COMMAND] = {phase_in_status},
    [KIND_BACKUP] = {phase_in_status},
    [KIND_RESTORE] = {phase_in_status},
    [KIND_APPLICATION] = {phase_of_installation},
};

static void count(struct arena *arena, struct metrics *metrics, const struct change *change,
                  json_object *object, int sign)
{
    const struct measure *measure = &measures[change->kind];

    if (!object)
        return;
    metrics_share(metrics, METRIC_OBJECTS,
                  text_format(arena, "kind=\"%s\",phase=\"%s\"", kinds[change->kind].kind,
                              metrics_escape(arena, measure->phase(object))),
                  sign, 1);
    if (measure->count)
        measure->count(arena, metrics, change->key, object, sign);
}

void object_metrics_note(struct object_metrics *counts, const struct change *change)
{
    SCOPED_ARENA(arena);
    const struct measure *measure = &measures[change->kind];

    if (!counts || !measure->phase)
        return;
    count(arena, counts->supervisor->metrics, change, change->after, +1);
    count(arena, counts->supervisor->metrics, change, change->before, -1);
    if (measure->follow)
        measure->follow(arena, counts, change);
}

static void release(void *resource)
{
    table_clear(&((struct object_metrics *)resource)->handovers, free_handover);
}

struct object_metrics *object_metrics_new(struct arena *arena, const struct supervisor *supervisor)
{
    struct object_metrics *counts = arena_alloc(arena, sizeof *counts);

    counts->supervisor = supervisor;
    counts->tenants = tenant_metrics_new(arena);
    metrics_declare(supervisor->metrics, METRIC_HANDOVER_TIME, FROM_SPARE);
    metrics_declare(supervisor->metrics, METRIC_HANDOVER_TIME, FROM_SCRATCH);
    metrics_declare(supervisor->metrics, METRIC_POOL_MISSES, pool_labels(arena, NULL));
    return arena_keep(arena, counts, release);
}

const struct tenant_metrics *object_metrics_of_tenants(const struct object_metrics *counts)
{
    return counts->tenants;
}
