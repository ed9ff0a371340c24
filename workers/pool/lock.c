/* Locks. Creating an object is the one step that two workers cannot both win. */
#include "workers/pool/lock.h"

#include "lib/base/digest.h"
#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/host.h"

struct address lock_address(struct job *job, const char *type, const char *subject)
{
    return (struct address){
        json_text(job->config, "namespace"),
        text_format(job->arena, "%s-%s", type, digest_text(job->arena, subject))};
}

json_object *lock_new(struct job *job, const char *type, const char *subject)
{
    json_object *lock = kind_new_object(job->arena, KIND_LOCK, lock_address(job, type, subject));

    object_set_label(lock, LABEL_LOCK, type);
    json_put(lock, "data", json_build(job->arena, "{subject: %s}", subject));
    return lock;
}

static json_object *with_holder(struct job *job, json_object *lock)
{
    const char *key = object_key(job->arena, job->object);
    json_object *held = json_copy(job->arena, lock);

    object_set_annotation(held, ANNOTATION_INSTANCE, key);
    object_set_label(held, LABEL_HOLDER, digest_text(job->arena, key));
    object_set_label(held, LABEL_RESERVED_FOR, NULL);
    object_set_label(held, LABEL_RESERVED_UNTIL, NULL);
    return held;
}

bool lock_is_held(struct job *job, json_object *lock)
{
    return text_equal(object_annotation(lock, ANNOTATION_INSTANCE),
                      object_key(job->arena, job->object));
}

bool lock_take(struct job *job, const char *type, const char *subject, enum freshness freshness,
               bool *held_r)
{
    json_object *wanted = with_holder(job, lock_new(job, type, subject));
    json_object *lock = store_cached(job, KIND_LOCK, object_address(wanted));

    if ((lock && freshness == LIVE &&
         !store_read(job, KIND_LOCK, object_address(wanted), LIVE, &lock)) ||
        (!lock && !store_create(job, KIND_LOCK, wanted, &lock)) ||
        (!lock && !store_read(job, KIND_LOCK, object_address(wanted), LIVE, &lock)))
        return false;
    *held_r = lock_is_held(job, lock);
    return lock || job_lost_race(job);
}

bool lock_take_slot(struct job *job, const char *type, long count, bool *held_r)
{
    *held_r = json_count(lock_list_held(job, type)) > 0;
    for (long slot = 0; slot < count && !*held_r; slot++)
        if (!lock_take(job, type, text_format(job->arena, "%ld", slot), FROM_CACHE, held_r))
            return false;
    return true;
}

bool lock_take_over(struct job *job, const char *type, const char *subject, json_object *found)
{
    if (found)
        return store_update(job, KIND_LOCK, &found, with_holder(job, found));
    return store_create(job, KIND_LOCK, with_holder(job, lock_new(job, type, subject)), &found) &&
           (found || job_lost_race(job));
}

/* A reservation that has run out binds nobody, and goes when the next one is made. */
static bool sweep_reservations(struct job *job, time_t now)
{
    json_object *lapsed =
        store_list_metadata(job, KIND_LOCK, json_text(job->config, "namespace"),
                            text_format(job->arena, LABEL_RESERVED_UNTIL "<%ld", (long)now));

    json_each (lock, lapsed)
        if (!store_delete(job, KIND_LOCK, lock))
            return false;
    return lapsed;
}

static bool give_up(struct job *job, json_object *lock)
{
    time_t now = time(NULL);
    time_t until = now + (time_t)config_seconds(job->config, "nextcloud.deletionGrace") + 1;

    if (!text_equal(object_label(lock, LABEL_LOCK), LOCK_HOST))
        return store_delete(job, KIND_LOCK, lock);
    return sweep_reservations(job, now) &&
           store_update(job, KIND_LOCK, &lock,
                        host_lock_reserved(job->arena, lock,
                                           host_tenant_of(job->arena, job->object), until));
}

json_object *lock_list_held(struct job *job, const char *type)
{
    json_object *held = json_build(job->arena, "[]");

    json_each (lock,
               store_linked(job, KIND_LOCK, LINK_INSTANCE, object_key(job->arena, job->object)))
        if (text_equal(object_label(lock, LABEL_LOCK), type))
            json_append(held, lock);
    return held;
}

bool lock_free(struct job *job, const char *type, const char *kept)
{
    return lock_free_but(job, type, json_build(job->arena, "[%s]", kept));
}

bool lock_free_but(struct job *job, const char *type, json_object *kept)
{
    json_each (cached, lock_list_held(job, type)) {
        json_object *lock;
        if (json_find(kept, "", json_text(cached, "data.subject")))
            continue;
        if (!store_read(job, KIND_LOCK, object_address(cached), LIVE, &lock) ||
            (lock_is_held(job, lock) && !give_up(job, lock)))
            return false;
    }
    return true;
}

json_object *lock_list_all_held(struct job *job)
{
    const char *holder = digest_text(job->arena, object_key(job->arena, job->object));

    return store_list(job, KIND_LOCK, json_text(job->config, "namespace"),
                      text_format(job->arena, LABEL_HOLDER "=%s", holder));
}

bool lock_free_all(struct job *job, const char *const *kept_types)
{
    json_object *locks = lock_list_all_held(job);

    json_each (lock, locks)
        if (!text_is_among(object_label(lock, LABEL_LOCK), kept_types) && !give_up(job, lock))
            return false;
    return locks;
}
