/* Counting objects, spares and missing apps, and timing handovers. */
#include "supervisor/tally.h"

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

struct tally {
    const struct supervisor *supervisor;
    struct table handovers;
};

/* NULL for a kind that has none. An installation's follows from its Ready condition. */
static const char *phase_of(enum kind kind, json_object *object)
{
    const char *ready = json_text(object, "status.conditions.Ready.status");
    const char *fetched = json_text(object, "status.conditions.ManifestsRetrieved.status");

    if (kind == KIND_POOL || kind == KIND_CLAIM || kind == KIND_INSTANCE || kind == KIND_COMMAND)
        return text_or(json_text(object, "status.phase"), "Pending");
    if (kind != KIND_APPLICATION)
        return NULL;
    if (text_equal(ready, "False") || text_equal(fetched, "False"))
        return "Failed";
    return text_equal(ready, "True") ? "Ready" : "Pending";
}

static const char *pool_labels(struct arena *arena, const char *pool)
{
    return text_format(arena, "pool=\"%s\"", metrics_escape(arena, pool));
}

static void count(struct arena *arena, struct metrics *metrics, const struct change *change,
                  json_object *object, int sign)
{
    const char *phase = phase_of(change->kind, object);
    size_t missing = json_count(json_at(object, "status.apps.missing"));

    if (!object || !phase)
        return;
    metrics_share(metrics, METRIC_OBJECTS,
                  text_format(arena, "kind=\"%s\",phase=\"%s\"", kinds[change->kind].kind,
                              metrics_escape(arena, phase)),
                  sign, 1);
    if (change->kind == KIND_POOL) {
        const char *labels = pool_labels(arena, change->key);
        metrics_share(metrics, METRIC_SPARES_WANTED, labels, sign,
                      (double)json_integer(object, "spec.replicas", 0));
        metrics_share(metrics, METRIC_SPARES_AVAILABLE, labels, sign, 0);
        metrics_declare(metrics, METRIC_POOL_MISSES, labels);
    }
    if (change->kind != KIND_INSTANCE)
        return;
    if (instance_is_spare(object) && instance_is_ready(object))
        metrics_share(metrics, METRIC_SPARES_AVAILABLE,
                      pool_labels(arena, object_label(object, LABEL_POOL)), sign, 1);
    if (missing > 0)
        metrics_share(metrics, METRIC_MISSING_APPS,
                      text_format(arena, "object=\"%s\"", metrics_escape(arena, change->key)), sign,
                      (double)missing);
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

static void follow_claim(struct tally *tally, const struct change *change)
{
    struct handover *handover = table_find(&tally->handovers, change->key);
    bool ready = text_equal(json_text(change->after, "status.phase"), "Ready");
    bool same = text_equal(object_uid(change->before), object_uid(change->after));

    if (handover && ready && same && tally->supervisor->leading)
        metrics_observe(tally->supervisor->metrics, METRIC_HANDOVER_TIME,
                        handover->got_spare ? FROM_SPARE : FROM_SCRATCH,
                        fmax(ev_time() - handover->created_at, 0));
    if (handover && (ready || !same)) {
        table_remove(&tally->handovers, handover);
        free_handover(handover);
    }
    if (change->after && !same && !object_annotation(change->after, ANNOTATION_HANDED_OVER)) {
        handover = memory_alloc(sizeof *handover);
        *handover = (struct handover){memory_copy_text(change->key), creation_time(change)};
        table_add(&tally->handovers, handover);
    }
}

static bool asks_a_pool(struct arena *arena, const struct tally *tally, const char *claim_key)
{
    const struct cached *claim = cache_find(tally->supervisor->cache, KIND_CLAIM, claim_key);
    return json_at(cached_object(arena, claim), "spec.poolSelector");
}

static void follow_instance(struct arena *arena, struct tally *tally, const struct change *change)
{
    const char *claim = object_annotation(change->after, ANNOTATION_CLAIM);
    struct handover *handover = claim ? table_find(&tally->handovers, claim) : NULL;
    bool just_bound = instance_is_assigned(change->after) &&
                      (change->before ? instance_is_spare(change->before) : !change->listed);

    if (!handover || !just_bound)
        return;
    handover->got_spare = instance_is_ready(change->before);
    if (!handover->got_spare && tally->supervisor->leading && asks_a_pool(arena, tally, claim))
        metrics_add(tally->supervisor->metrics, METRIC_POOL_MISSES,
                    pool_labels(arena, object_label(change->after, LABEL_POOL)), 1);
}

void tally_note(struct tally *tally, const struct change *change)
{
    SCOPED_ARENA(arena);

    if (!tally)
        return;
    count(arena, tally->supervisor->metrics, change, change->after, +1);
    count(arena, tally->supervisor->metrics, change, change->before, -1);
    if (change->kind == KIND_CLAIM)
        follow_claim(tally, change);
    if (change->kind == KIND_INSTANCE)
        follow_instance(arena, tally, change);
}

static void release(void *resource)
{
    table_clear(&((struct tally *)resource)->handovers, free_handover);
}

struct tally *tally_new(struct arena *arena, const struct supervisor *supervisor)
{
    struct tally *tally = arena_alloc(arena, sizeof *tally);

    tally->supervisor = supervisor;
    metrics_declare(supervisor->metrics, METRIC_HANDOVER_TIME, FROM_SPARE);
    metrics_declare(supervisor->metrics, METRIC_HANDOVER_TIME, FROM_SCRATCH);
    metrics_declare(supervisor->metrics, METRIC_POOL_MISSES, pool_labels(arena, NULL));
    return arena_keep(arena, tally, release);
}
