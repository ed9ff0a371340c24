/* Locking a prefix, and marking each folder above it as one that nobody may have whole. */
#include "workers/pool/instance/prefix_lock.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/parts/empty_check.h"
#include "lib/model/instance/placement.h"
#include "workers/pool/instance/first_install.h"
#include "workers/pool/lock.h"
#include "workers/record_store.h"

#define DIVIDED "data.divided"

/* Only an instance that has listed the prefix takes a lock, so that no stranger can block one. */
static bool check_folder(struct instance_run *run, const char *folder, bool is_own, bool only_looks,
                         bool *fits_r)
{
    struct job *job = run->job;
    json_object *lock = store_cached(job, KIND_LOCK, lock_address(job, LOCK_PREFIX, folder));

    *fits_r = !lock || (is_own ? lock_is_held(job, lock) : json_at(lock, DIVIDED) != NULL);
    if (lock || only_looks || !first_install_proves_prefix(run))
        return true;
    if (is_own)
        return lock_take(job, LOCK_PREFIX, folder, LIVE, fits_r);

    json_object *mark = lock_new(job, LOCK_PREFIX, folder);
    json_set(mark, DIVIDED, json_string(run->arena, "true"));
    if (!store_create(job, KIND_LOCK, mark, &lock) ||
        (!lock && !store_read(job, KIND_LOCK, object_address(mark), LIVE, &lock)))
        return false;
    *fits_r = json_at(lock, DIVIDED);
    return true;
}

/* By the time that the lock is free, its holder may have left objects there. */
static bool give_way(struct instance_run *run, const char *folder)
{
    struct address lock = lock_address(run->job, LOCK_PREFIX, folder);

    if (first_install_proves_prefix(run)) {
        empty_check_forget_prefix(&run->record);
        if (!record_store_save(run->job, &run->record))
            return false;
    }
    instance_run_depend_on(run, "locks", lock);
    return refuse(&run->job->error, REASON_PREFIX_TAKEN,
                  "its S3 prefix %s overlaps another instance's, as the ConfigMap "
                  "%s/%s notes; give its Secret another",
                  run->record.object_prefix, lock.namespace, lock.name);
}

bool prefix_lock_take(struct instance_run *run)
{
    struct arena *arena = run->arena;
    json_object *login = json_at(run->secrets.credentials, "s3");
    const char *usual =
        placement_object_prefix(arena, object_address(run->instance), &run->record.origin);
    const char *prefix = text_or(json_text(login, "prefix"), usual), *folder = NULL;
    /* No two of those are alike, but a Secret may have named one, or the folder above it. */
    bool is_usual = text_equal(prefix, usual);
    bool fits = true;

    if (!login)
        return true;
    for (const char *end = strchr(prefix, '/'); end && fits; end = strchr(end + 1, '/')) {
        folder = text_format(arena, "%s/%.*s/", placement_bucket(arena, login), (int)(end - prefix),
                             prefix);
        if (!check_folder(run, folder, !end[1], is_usual, &fits))
            return false;
    }
    if (fits)
        return lock_free(run->job, LOCK_PREFIX, folder);
    /* When locks are lost, one that has files there goes on. */
    return object_prefix_is_fixed(run->instance, &run->record, run->installed) ||
           give_way(run, folder);
}
