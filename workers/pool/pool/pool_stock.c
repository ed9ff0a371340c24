/* Taking stock of a pool's spares. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"
#include "lib/model/pool/stock.h"
#include "workers/pool/admission.h"
#include "workers/pool/pool/pool.h"
#include "workers/pool/profiles.h"
#include "workers/pool/spares.h"

#define FIRST_REPLACEMENT_DELAY 10.0
#define LONGEST_REPLACEMENT_DELAY 3600.0

static bool is_older_than(struct job *job, json_object *instance, double seconds)
{
    double left = seconds - difftime(time(NULL), object_created(instance));

    if (left > 0)
        job_again_after(job, left);
    return left <= 0;
}

static bool has_new_template(const struct stock *stock, json_object *instance)
{
    return !text_equal(object_annotation(instance, ANNOTATION_DIGEST), stock->digest);
}

static bool is_outdated(const struct stock *stock, const struct spare *spare)
{
    struct job *job = stock->job;
    json_object *pool = job->object, *instance = spare->instance;
    enum reason reason = condition_reason(object_condition(instance, "Ready"));
    const char *home = namespace_from_pattern(
        job->arena, json_text(pool, "spec.instanceNamespacePattern"), object_name(instance));
    long replacements = json_integer(pool, "status.replacements", 0);
    double age;

    if (!text_equal(home, object_namespace(instance)) || reason == REASON_DATA_WOULD_MOVE ||
        reason == REASON_VOLUME_RESIZE_REFUSED || reason == REASON_DOWNGRADE_REFUSED)
        return true;
    if (has_new_template(stock, instance) &&
        (json_flag(pool, "spec.lifecycle.recreateOnProfileChange", false) ||
         !spares_can_take(job, instance, stock->effective)))
        return true;
    if (reason == REASON_INSTALL_INTERRUPTED)
        return replacements == 0 ||
               is_older_than(job, instance,
                             backoff_delay((unsigned)replacements, FIRST_REPLACEMENT_DELAY,
                                           LONGEST_REPLACEMENT_DELAY));
    /* Only a ready one ages, or an age below the time to start would never let one get ready. */
    return spare->ready &&
           duration_parse(json_text(pool, "spec.lifecycle.maxUnassignedAge"), &age) && age > 0 &&
           is_older_than(job, instance, age);
}

static int by_age(const void *one, const void *other)
{
    json_object *first = ((const struct spare *)one)->instance;
    json_object *second = ((const struct spare *)other)->instance;
    time_t difference = object_created(first) - object_created(second);

    return difference ? (difference > 0) - (difference < 0)
                      : strcmp(object_name(first), object_name(second));
}

static bool gather(struct stock *stock, enum freshness freshness)
{
    struct job *job = stock->job;
    const char *pool = object_name(job->object);
    const char *selector =
        text_format(job->arena, LABEL_POOL "=%s," LABEL_ASSIGNED "=" ASSIGNED_NO, pool);
    json_object *instances = json_build(job->arena, "[]");

    if (!(freshness == FROM_CACHE
              ? store_visit_linked(job, KIND_INSTANCE, LINK_SPARE_OF, pool, spares_collect,
                                   instances)
              : store_visit_listed(job, KIND_INSTANCE, NULL, selector, spares_collect, instances)))
        return false;
    stock->spares = arena_alloc(job->arena, json_count(instances) * sizeof *stock->spares);
    json_each (instance, instances) {
        if (spares_may_hold_data(job, instance))
            stock->to_set_aside = instance;
        else
            stock->spares[stock->count++] = (struct spare){instance, instance_is_ready(instance)};
    }
    qsort(stock->spares, stock->count, sizeof *stock->spares, by_age);
    return true;
}

/* A new template may restart a spare, so ready ones take it one at a time. */
static json_object *choose_to_refresh(const struct stock *stock)
{
    json_object *ready_one = NULL;
    bool one_under_way = false;

    for (const struct spare *spare = stock->spares; spare < stock->spares + stock->count; spare++) {
        if (spare->doomed || spare->outdated)
            continue;
        if (!has_new_template(stock, spare->instance))
            one_under_way |= !spare->ready;
        else if (spare->ready)
            ready_one = spare->instance;
        else
            return spare->instance;
    }
    return one_under_way ? NULL : ready_one;
}

static void read_template(struct stock *stock)
{
    struct job *job = stock->job;
    json_object *template = json_at(job->object, "spec.template"),
                *spec = json_at(template, "spec");
    json_object *profile = profiles_find(job, spec);

    stock->digest = json_digest(job->arena, json_build(job->arena, "{template: %p, profile: %p}",
                                                       template, json_at(profile, "spec")));
    if (!pool_template_check(job->object, &stock->refusal))
        return;
    stock->effective = admission_resolve_new(job, spec, profile, &stock->refusal);
    if (!stock->effective)
        error_add_context(&stock->refusal, "in spec.template");
}

bool pool_stock_take(struct job *job, enum freshness freshness, struct stock *stock_r)
{
    json_object *pool = job->object;
    long wanted = object_is_terminating(pool) ? 0 : json_integer(pool, "spec.replicas", 0);

    *stock_r = (struct stock){.job = job};
    read_template(stock_r);
    if (!gather(stock_r, freshness))
        return false;

    /* With a template that is refused, the pool may shrink, but nothing is made or replaced. */
    for (size_t i = 0; stock_r->effective && i < stock_r->count; i++)
        stock_r->spares[i].outdated = is_outdated(stock_r, &stock_r->spares[i]);
    size_t missing = stock_count_missing(stock_r->spares, stock_r->count, (size_t)wanted);
    if (stock_r->effective) {
        stock_r->missing = missing;
        stock_r->to_refresh = choose_to_refresh(stock_r);
    }
    return true;
}

bool pool_stock_needs_work(const struct stock *stock)
{
    bool any_doomed = false;

    for (size_t i = 0; i < stock->count; i++)
        any_doomed |= stock->spares[i].doomed;
    return any_doomed || stock->missing || stock->to_refresh || stock->to_set_aside;
}
