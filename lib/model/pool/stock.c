/* Keeping the right number of spares. */
#include "lib/model/pool/stock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/text.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/spare.h"

#define each_spare(spare, stock)                                                               \
    for (struct spare * (spare) = (stock)->spares; (spare) < (stock)->spares + (stock)->count; \
         (spare)++)

static size_t wanted_by(json_object *pool)
{
    return object_is_terminating(pool) ? 0 : (size_t)json_integer(pool, "spec.replicas", 0);
}

static int by_age(const void *one, const void *other)
{
    json_object *first = ((const struct spare *)one)->instance;
    json_object *second = ((const struct spare *)other)->instance;
    time_t difference = object_created(first) - object_created(second);

    return difference ? (difference > 0) - (difference < 0)
                      : strcmp(object_name(first), object_name(second));
}

static void find_outdated(struct stock *stock, time_t now)
{
    each_spare (spare, stock) {
        double left = spare_time_left(spare, stock->pool, now);
        spare->outdated = left <= 0;
        if (spare->outdated)
            stock->makes_successors |= spare_has_outdated_pods(spare->instance);
        else
            stock->next_look = fmin(stock->next_look, left);
    }
}

/* Keeps up to `room` of one sort and dooms the rest; returns how many it kept. */
static size_t keep(const struct stock *stock, bool ready, bool outdated, size_t room)
{
    size_t kept = 0;

    /* Of outdated ones the newest stay, or an old one could outlive all of its successors. */
    for (size_t i = 0; i < stock->count; i++) {
        struct spare *spare = &stock->spares[outdated ? stock->count - 1 - i : i];
        if (spare->ready == ready && spare->outdated == outdated) {
            spare->doomed = kept == room;
            kept += !spare->doomed;
        }
    }
    return kept;
}

/* Returns how many are missing. */
static size_t doom_surplus(const struct stock *stock)
{
    size_t wanted = wanted_by(stock->pool);
    size_t not_ready = wanted - keep(stock, true, false, wanted);

    /* New before old: an outdated spare stands in for each new one that is not ready yet. */
    keep(stock, true, true, not_ready);
    keep(stock, false, true, 0);
    return not_ready - keep(stock, false, false, not_ready);
}

/* A new template may restart a spare, so ready ones take it one at a time. */
static json_object *choose_to_refresh(const struct stock *stock)
{
    json_object *ready_one = NULL;
    bool one_under_way = false;

    each_spare (spare, stock) {
        if (spare->doomed || spare->outdated)
            continue;
        if (!spare->has_old_template)
            one_under_way |= !spare->ready;
        else if (spare->ready)
            ready_one = spare->instance;
        else
            return spare->instance;
    }
    return one_under_way ? NULL : ready_one;
}

void stock_decide(struct stock *stock, time_t now)
{
    qsort(stock->spares, stock->count, sizeof *stock->spares, by_age);
    each_spare (spare, stock) {
        spare->ready = instance_is_ready(spare->instance);
        stock->available += spare->ready;
    }
    stock->next_look = INFINITY;
    /* With a template that is refused, the pool may shrink, but nothing is made or replaced. */
    if (stock->refusal) {
        doom_surplus(stock);
        return;
    }
    find_outdated(stock, now);
    stock->missing = doom_surplus(stock);
    stock->to_refresh = choose_to_refresh(stock);
}

bool stock_ration(struct stock *stock, size_t secrets)
{
    bool is_starved =
        stock->missing > 0 && secrets == 0 && stock->available < wanted_by(stock->pool);

    /* One that has no status.desired has yet to take its own. */
    each_spare (spare, stock)
        secrets -= secrets > 0 && !spare->doomed && !json_at(spare->instance, "status.desired");
    stock->missing = MIN(stock->missing, secrets);
    return !is_starved;
}

bool stock_needs_work(const struct stock *stock)
{
    each_spare (spare, stock)
        if (spare->doomed)
            return true;
    return stock->missing || stock->to_refresh || stock->to_set_aside;
}

static bool only_replaces_outdated_pods(const struct stock *stock)
{
    each_spare (spare, stock)
        if (spare->has_old_template ||
            ((spare->outdated || spare->doomed) && !spare_has_outdated_pods(spare->instance)))
            return false;
    return stock->makes_successors && !stock->to_set_aside;
}

static struct verdict verdict_of_spare(struct arena *arena, enum phase phase, json_object *spare)
{
    json_object *ready = object_condition(spare, "Ready");

    return (struct verdict){
        phase, condition_reason(ready),
        text_format(arena, "the spare %s: %s", object_name(spare), json_text(ready, "message"))};
}

struct verdict stock_verdict(struct arena *arena, const struct stock *stock)
{
    size_t wanted = wanted_by(stock->pool);
    const char *progress =
        text_format(arena, "%zu of %zu spares are ready", MIN(stock->available, wanted), wanted);

    if (stock->refusal)
        return (struct verdict){PHASE_FAILED, stock->refusal->reason, stock->refusal->text};
    each_spare (spare, stock)
        if (!spare->doomed && phase_of(spare->instance) == PHASE_FAILED)
            return verdict_of_spare(arena, PHASE_FAILED, spare->instance);
    /* A new operator takes no pool out of Ready. */
    if (stock->available >= wanted && only_replaces_outdated_pods(stock))
        return (struct verdict){PHASE_READY, REASON_READY, progress};
    each_spare (spare, stock)
        if (!spare->doomed &&
            obstacle_is_reason(condition_reason(object_condition(spare->instance, "Ready"))))
            return verdict_of_spare(arena, PHASE_SCALING, spare->instance);
    if (stock_needs_work(stock) || stock->available != wanted || stock->count != wanted)
        return (struct verdict){PHASE_SCALING, REASON_SCALING, progress};
    return (struct verdict){PHASE_READY, REASON_READY, progress};
}
