/* In this order: a Secret that is bound to it, the one that it has, and any that is free. */
#include "workers/pool/instance/login_choice.h"

#include "lib/kube/selector.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/placement.h"
#include "workers/pool/lock.h"
#include "workers/pool/login_ledger.h"

/* For what no watch tells of, such as a lock that a restore of the cluster has yet to bring. */
#define RETRY_SECONDS 10.0

struct search {
    struct instance_run *run;
    const char *purpose;
    json_object *selector; /* or NULL */
    struct taker taker;
    bool is_spare, has_stored; /* so that only a Secret for the same place will do */
    bool has_new_selector, is_restored;
    struct login_choice *choice;
};

static bool choose(const struct search *search, const char *name)
{
    *search->choice = (struct login_choice){LOGIN_OWN, name};
    return true;
}

static bool is_bound_here(const struct search *search, json_object *secret)
{
    return text_equal(object_annotation(secret, ANNOTATION_BIND_TO),
                      object_key(search->run->arena, search->run->instance));
}

static bool read_one(const struct search *search, const char *name, struct login_stock *stock_r)
{
    return login_ledger_read(search->run->job, search->run->effective, search->purpose, name,
                             stock_r);
}

static bool find_bound(const struct search *search)
{
    struct job *job = search->run->job;

    json_each (cached, store_linked(job, KIND_UNTAKEN_SECRET, LINK_INSTANCE,
                                    object_key(job->arena, search->run->instance))) {
        struct login_stock one;
        if (!read_one(search, object_name(cached), &one))
            return false;
        const struct stock_secret *item = one.secrets;
        if (one.count == 0 || !is_bound_here(search, item->secret) ||
            !login_stock_serves(item->secret, search->purpose) ||
            login_stock_is_former(item, search->taker))
            continue;
        return (login_stock_is_held(item, search->taker) ||
                login_stock_check(&one, item, search->taker, &job->error)) &&
               choose(search, object_name(item->secret));
    }
    return true;
}

static bool report_missing(const struct search *search)
{
    struct job *job = search->run->job;

    job_again_after(job, RETRY_SECONDS);
    return refuse(
        &job->error, REASON_SECRET_NOT_FOUND,
        "the Secret %s/%s, which it took for spec.%s, does not exist; create it again, or "
        "another with the annotation " ANNOTATION_BIND_TO "=%s",
        json_text(job->config, "namespace"), search->taker.noted, search->purpose,
        object_key(job->arena, search->run->instance));
}

/* People can write a record, so its note alone opens no Secret that the instance could not take. */
static bool find_noted(const struct search *search)
{
    struct job *job = search->run->job;
    const char *name = search->taker.noted;
    struct login_stock one;
    struct error is_not_its_own;

    if (!name)
        return true;
    json_object *lock = login_ledger_lock(job, name);
    if (search->is_restored ||
        (search->is_spare && lock_is_held(job, lock) && json_at(lock, LOCK_HAD_TENANT)))
        return refuse(&job->error, REASON_LOGIN_SHARED,
                      "it is a spare from a backup of the cluster, and a tenant may have had its "
                      "Secret %s since; if a Nextcloud has taken it, create that one anew",
                      name);
    bool may_change = search->is_spare && !search->has_stored;
    if (lock_is_held(job, lock) && !search->has_new_selector && !may_change)
        return choose(search, name);
    if (!read_one(search, name, &one))
        return false;
    if (one.count == 0)
        return may_change || report_missing(search);

    const struct stock_secret *item = one.secrets;
    bool is_selected =
        is_bound_here(search, item->secret) ||
        (search->selector &&
         selector_matches(search->selector, json_at(item->secret, "metadata.labels")));
    bool stays =
        is_selected || !search->has_new_selector || (search->has_stored && !search->is_spare);
    bool is_its_own =
        login_stock_is_held(item, search->taker)
            ? stays
            : is_selected && login_stock_check(&one, item, search->taker, &is_not_its_own);
    return !is_its_own || choose(search, name);
}

static bool find_free(const struct search *search)
{
    struct instance_run *run = search->run;
    struct login_stock stock;

    if (!search->selector)
        return true;
    if (search->has_stored && search->is_spare)
        return refuse(&run->job->error, REASON_DATA_WOULD_MOVE,
                      "it was installed with another S3 Secret than spec.s3.credentialsSelector "
                      "selects; delete this spare");
    /* Without a bucket so far, it is refused for its placement. */
    if (search->has_stored) {
        if (json_member(run->record.placement, PLACE_BUCKET))
            search->choice->what = LOGIN_AWAITED;
        return true;
    }
    if (!login_ledger_list(run->job, run->effective, search->purpose, &stock))
        return false;
    const struct stock_secret *item = login_stock_choose(&stock, search->taker, &run->job->error);
    if (!item && stock.count > 0)
        job_again_after(run->job, RETRY_SECONDS);
    return item && choose(search, object_name(item->secret));
}

bool login_choice_make(struct instance_run *run, const struct login_layers *layers,
                       const char *purpose, struct login_choice *choice_r)
{
    static bool (*const steps[])(const struct search *) = {find_bound, find_noted, find_free};
    json_object *note = json_member(run->record.logins, purpose);
    json_object *selector = login_stock_selector(run->effective, purpose);
    const struct search search = {
        .run = run,
        .purpose = purpose,
        .selector = selector,
        .taker = {run->instance, json_text(note, "secret")},
        .is_spare = instance_is_spare(run->instance),
        .has_stored = text_equal(purpose, "s3") &&
                      object_prefix_is_fixed(run->instance, &run->record, run->installed),
        .has_new_selector = selector && !json_equal(selector, json_at(note, "selector")),
        .is_restored = login_stock_is_restored(note, run->instance) && !run->record.done.in_use,
        .choice = choice_r,
    };
    /* A tenant keeps its template for good, so only a bound Secret can take the place of that's. */
    bool names_common_one =
        json_flag(json_member(run->effective, purpose), "enabled", false) &&
        login_sharing_is_hosts(layers, text_format(run->arena, "%s.credentialsSecret", purpose));

    *choice_r = (struct login_choice){LOGIN_AS_NAMED};
    array_each (step, steps)
        if ((selector || names_common_one) && !choice_r->name && !(*step)(&search))
            return false;
    return true;
}
