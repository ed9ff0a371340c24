/* The reads and writes by which a Secret leaves its stock, and comes back. */
#include "workers/pool/login_ledger.h"

#include "lib/base/digest.h"
#include "lib/kube/secret.h"
#include "lib/kube/selector.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/login_sharing.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/reference.h"
#include "workers/pool/lock.h"

static const char *home(struct job *job)
{
    return json_text(job->config, "namespace");
}

static const char *subject_of_secret(struct job *job, const char *name)
{
    return text_format(job->arena, "Secret %s", name);
}

static const char *subject_of_key(struct job *job, const char *access_key)
{
    return text_format(job->arena, "S3 key %s", kind_digest_s3_key(job->arena, access_key));
}

json_object *login_ledger_lock(struct job *job, const char *name)
{
    return store_cached(job, KIND_LOCK,
                        lock_address(job, LOCK_LOGIN, subject_of_secret(job, name)));
}

/* The copies tell of keys that no lock does: a shared one, and any after the locks were lost. */
struct key_use login_ledger_key(struct job *job, const char *access_key)
{
    const char *digest = kind_digest_s3_key(job->arena, access_key);
    long count;

    if (!digest || login_sharing_is_allowed(job->config))
        return (struct key_use){0};
    return (struct key_use){
        digest,
        store_cached(job, KIND_LOCK,
                     lock_address(job, LOCK_LOGIN, subject_of_key(job, access_key))),
        store_newest(job, KIND_SECRET, LINK_LOGIN, digest, 2, &count)};
}

static bool collect_names(struct job *job, json_object *holder, void *names)
{
    static const char *const layers[] = {"spec.template.spec", "spec.defaults"};
    static const char *const fields[] = {SHARED_S3_FIELD, "mail.credentialsSecret",
                                         BACKUP_SECRET_FIELD};

    array_each (layer, layers)
        array_each (field, fields)
            if (json_at(json_at(holder, *layer), *field))
                json_append(names, json_at(json_at(holder, *layer), *field));
    return true;
}

static bool describe(struct job *job, json_object *secrets, struct login_stock *stock)
{
    json_object *named = json_build(job->arena, "[]");
    bool has_keys = text_equal(stock->purpose, "s3");

    if (!store_visit_linked(job, KIND_POOL, LINK_ALL, "", collect_names, named) ||
        !store_visit_linked(job, KIND_PROFILE, LINK_ALL, "", collect_names, named))
        return false;
    stock->secrets = arena_alloc(job->arena, json_count(secrets) * sizeof *stock->secrets);
    json_each (secret, secrets)
        stock->secrets[stock->count++] = (struct stock_secret){
            secret, login_ledger_lock(job, object_name(secret)),
            login_ledger_key(job, has_keys ? secret_value(job->arena, secret, "accessKey") : NULL),
            json_find(named, "", object_name(secret))};
    return true;
}

/* A label's key is users' text, which may have been read as more terms than one. */
static bool collect_selected(struct job *job, json_object *secret, void *selection)
{
    if (selector_matches(json_at(selection, "selector"), json_at(secret, "metadata.labels")))
        json_append(json_at(selection, "secrets"), secret);
    return true;
}

bool login_ledger_list(struct job *job, json_object *effective, const char *purpose,
                       struct login_stock *stock_r)
{
    json_object *selector = login_stock_selector(effective, purpose);
    json_object *selection = json_build(job->arena, "{selector: %p, secrets: []}", selector);
    const char *terms = text_format(job->arena, "%s,%s", selector_print(job->arena, selector),
                                    kinds[KIND_UNTAKEN_SECRET].selector);

    *stock_r = (struct login_stock){purpose, effective};
    if (store_visit_listed(job, KIND_LOGIN, home(job), terms, collect_selected, selection))
        return describe(job, json_at(selection, "secrets"), stock_r);
    if (job->error.http_status != HTTP_BAD_REQUEST)
        return false;
    return refuse(&job->error, REASON_INVALID_SPEC,
                  "spec.%s.credentialsSelector has a key that no label can have; give one such as "
                  "example.com/stock",
                  purpose);
}

bool login_ledger_read(struct job *job, json_object *effective, const char *purpose,
                       const char *name, struct login_stock *stock_r)
{
    json_object *secret;

    *stock_r = (struct login_stock){purpose, effective};
    return store_read(job, KIND_LOGIN, (struct address){home(job), name}, LIVE, &secret) &&
           describe(job, json_build(job->arena, "[%p]", secret), stock_r);
}

bool login_ledger_take_key(struct job *job, const char *access_key, bool *held_r)
{
    return lock_take(job, LOCK_LOGIN, subject_of_key(job, access_key), FROM_CACHE, held_r);
}

bool login_ledger_take(struct job *job, const char *name, bool *held_r)
{
    return lock_take(job, LOCK_LOGIN, subject_of_secret(job, name), FROM_CACHE, held_r);
}

static bool note_tenant(struct job *job, const char *name)
{
    json_object *lock = login_ledger_lock(job, name);

    if (json_at(lock, LOCK_HAD_TENANT))
        return true;
    if (!store_read(job, KIND_LOCK, lock_address(job, LOCK_LOGIN, subject_of_secret(job, name)),
                    LIVE, &lock))
        return false;
    if (!lock_is_held(job, lock))
        return job_lost_race(job);

    json_object *edited = json_copy(job->arena, lock);
    json_set(edited, LOCK_HAD_TENANT, json_string(job->arena, "true"));
    return store_update(job, KIND_LOCK, &lock, edited);
}

/* A NULL holder takes the mark off. */
static bool set_mark(struct job *job, json_object *secret, const char *holder)
{
    json_object *edited = json_copy(job->arena, secret);

    object_set_label(edited, LABEL_TAKEN_BY, holder ? digest_text(job->arena, holder) : NULL);
    object_set_annotation(edited, ANNOTATION_INSTANCE, holder);
    return store_update_own(job, KIND_UNTAKEN_SECRET, &secret, edited);
}

bool login_ledger_mark(struct job *job, const char *name, bool has_tenant)
{
    json_object *unmarked =
        store_cached(job, KIND_UNTAKEN_SECRET, (struct address){home(job), name});

    return (!has_tenant || note_tenant(job, name)) &&
           (!unmarked || set_mark(job, unmarked, object_key(job->arena, job->object)));
}

static json_object *list_locks(struct job *job)
{
    json_object *all = lock_list_all_held(job), *logins = json_build(job->arena, "[]");

    json_each (lock, all)
        if (text_equal(object_label(lock, LABEL_LOCK), LOCK_LOGIN))
            json_append(logins, lock);
    return all ? logins : NULL;
}

static json_object *list_marked(struct job *job)
{
    const char *holder = digest_text(job->arena, object_key(job->arena, job->object));

    return store_list_metadata(job, KIND_UNTAKEN_SECRET, home(job),
                               text_format(job->arena, LABEL_TAKEN_BY "=%s", holder));
}

/* An instance that has come back from an older backup than the locks takes itself for a spare. */
static bool tenant_has_had_one(json_object *locks)
{
    return json_find(locks, LOCK_HAD_TENANT, "true");
}

json_object *login_ledger_list_returnable(struct job *job)
{
    json_object *locks = list_locks(job);

    if (!locks)
        return NULL;
    return tenant_has_had_one(locks) ? json_build(job->arena, "[]") : list_marked(job);
}

/* The marks go last: that wakes whoever waits, and a run that was cut off finds the rest by them.
 */
bool login_ledger_return(struct job *job)
{
    json_object *locks = list_locks(job), *marked = locks ? list_marked(job) : NULL, *copy;

    if (!marked || json_count(locks) + json_count(marked) == 0)
        return marked;
    if (tenant_has_had_one(locks))
        return login_ledger_retire(job);
    if (!store_read(job, KIND_SECRET, part_address(job->arena, job->object, PART_COPY("s3")), LIVE,
                    &copy) ||
        !store_delete(job, KIND_SECRET, copy))
        return false;
    json_each (lock, locks)
        if (!store_delete(job, KIND_LOCK, lock))
            return false;
    json_each (secret, marked)
        if (!set_mark(job, secret, NULL))
            return false;
    return true;
}

static bool disown(struct job *job, json_object *lock)
{
    json_object *edited = json_copy(job->arena, lock);

    object_set_label(edited, LABEL_HOLDER, NULL);
    object_set_annotation(edited, ANNOTATION_INSTANCE, NULL);
    return store_update(job, KIND_LOCK, &lock, edited);
}

/* The lock that tells of the tenant goes last, or a next run might return the others. */
bool login_ledger_retire(struct job *job)
{
    json_object *locks = list_locks(job);

    json_each (lock, locks)
        if (!json_at(lock, LOCK_HAD_TENANT) && !disown(job, lock))
            return false;
    json_each (lock, locks)
        if (json_at(lock, LOCK_HAD_TENANT) && !disown(job, lock))
            return false;
    return locks;
}
