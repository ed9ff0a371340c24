/* Locks. Creating an object is the one step that two workers cannot both win. */
#include "workers/pool/locks.h"

#include "lib/base/crypto.h"
#include "lib/model/names.h"

#define LABEL_HOLDER API_GROUP "/holder" /* a digest, since a key does not fit in a label */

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

bool lock_take(struct job *job, const char *type, const char *subject, enum freshness freshness,
               bool *held_r)
{
    const char *key = object_key(job->arena, job->object);
    json_object *wanted = lock_new(job, type, subject);
    json_object *lock = store_cached(job, KIND_LOCK, object_address(wanted));

    object_set_annotation(wanted, ANNOTATION_INSTANCE, key);
    object_set_label(wanted, LABEL_HOLDER, digest_text(job->arena, key));
    if ((lock && freshness == LIVE &&
         !store_read(job, KIND_LOCK, object_address(wanted), LIVE, &lock)) ||
        (!lock && !store_create(job, KIND_LOCK, wanted, &lock)) ||
        (!lock && !store_read(job, KIND_LOCK, object_address(wanted), LIVE, &lock)))
        return false;
    *held_r = text_equal(object_annotation(lock, ANNOTATION_INSTANCE), key);
    return lock || job_lost_race(job);
}

json_object *locks_held(struct job *job, const char *type)
{
    json_object *held = json_build(job->arena, "[]");

    json_each (lock,
               store_linked(job, KIND_LOCK, LINK_INSTANCE, object_key(job->arena, job->object)))
        if (text_equal(object_label(lock, LABEL_LOCK), type))
            json_append(held, lock);
    return held;
}

bool locks_free(struct job *job, const char *type, const char *kept)
{
    json_each (lock, locks_held(job, type))
        if (!text_equal(json_text(lock, "data.subject"), kept) &&
            !store_delete(job, KIND_LOCK, lock))
            return false;
    return true;
}

bool locks_free_all(struct job *job, const char *kept_type)
{
    const char *holder = digest_text(job->arena, object_key(job->arena, job->object));
    json_object *locks = store_list(job, KIND_LOCK, json_text(job->config, "namespace"),
                                    text_format(job->arena, LABEL_HOLDER "=%s", holder));

    json_each (lock, locks)
        if (!text_equal(object_label(lock, LABEL_LOCK), kept_type) &&
            !store_delete(job, KIND_LOCK, lock))
            return false;
    return locks;
}
