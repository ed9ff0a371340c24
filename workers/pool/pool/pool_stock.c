/* Gathering the facts about a pool's template and its spares. */
#include "workers/pool/pool/pool_stock.h"

#include <math.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/login_sharing.h"
#include "lib/model/pool/pool_template.h"
#include "lib/model/pool/spare.h"
#include "lib/model/pool/stock.h"
#include "workers/pool/admission.h"
#include "workers/pool/profiles.h"
#include "workers/pool/spares.h"

/* The template's effective spec; NULL if that is refused. */
static json_object *read_template(struct job *job, struct pool_stock *taken)
{
    json_object *template = json_at(job->object, "spec.template");
    json_object *spec = json_at(template, "spec"), *profile = profiles_find(job, spec);

    taken->digest = json_digest(job->arena, json_build(job->arena, "{template: %p, profile: %p}",
                                                       template, json_at(profile, "spec")));
    if (!pool_template_check(job->object, &taken->refusal))
        return NULL;
    json_object *effective = admission_resolve_new(job, spec, profile, &taken->refusal);
    if (!effective)
        error_add_context(&taken->refusal, "in spec.template");
    return effective && login_sharing_check_new(&(struct login_layers){effective, spec, spec},
                                                job->config, &taken->refusal)
               ? effective
               : NULL;
}

static bool find_spares(struct job *job, enum freshness freshness, json_object *spares)
{
    const char *pool = object_name(job->object);
    const char *selector =
        text_format(job->arena, LABEL_POOL "=%s," LABEL_ASSIGNED "=" ASSIGNED_NO, pool);

    if (freshness == FROM_CACHE)
        return store_visit_linked(job, KIND_INSTANCE, LINK_SPARE_OF, pool, spares_collect, spares);
    return store_visit_listed(job, KIND_INSTANCE, NULL, selector, spares_collect, spares);
}

static struct spare observe(struct job *job, json_object *instance, const char *digest,
                            json_object *effective)
{
    bool is_old = !text_equal(object_annotation(instance, ANNOTATION_DIGEST), digest);

    return (struct spare){.instance = instance,
                          .has_old_template = is_old,
                          .fits = is_old && effective && spares_can_take(job, instance, effective)};
}

bool pool_stock_take(struct job *job, enum freshness freshness, struct pool_stock *taken_r)
{
    struct stock *stock = &taken_r->stock;
    json_object *effective = read_template(job, taken_r), *instances = json_build(job->arena, "[]");

    if (!find_spares(job, freshness, instances))
        return false;
    taken_r->effective = effective;
    *stock = (struct stock){
        .pool = job->object,
        .refusal = effective ? NULL : &taken_r->refusal,
        .spares = arena_alloc(job->arena, json_count(instances) * sizeof *stock->spares),
    };
    json_each (instance, instances) {
        if (!spares_check_format(job, instance, &taken_r->refusal))
            stock->refusal = &taken_r->refusal;
        else if (spares_may_hold_data(job, instance))
            stock->to_set_aside = instance;
        else
            stock->spares[stock->count++] = observe(job, instance, taken_r->digest, effective);
    }
    stock_decide(stock, time(NULL));
    if (isfinite(stock->next_look))
        job_again_after(job, stock->next_look);
    return true;
}
