/* From a job's subject to its tenant, along the links in the cache. */
#include "supervisor/task_owner.h"

#include "lib/base/text.h"
#include "supervisor/cache.h"

/* What has no namespace stands for itself, under a name that no namespace can have. */
static const char *namespace_of(struct arena *arena, const char *key)
{
    return text_or(key_split(arena, key).namespace, text_format(arena, "/%s", key));
}

const char *task_owner(struct arena *arena, const void *cache, enum job_kind job, const char *key)
{
    enum kind subject = job_kinds[job].subject;
    const char *instance =
        subject == KIND_INSTANCE ? key : cache_link_target(cache, subject, key, LINK_INSTANCE);

    if (!instance)
        return namespace_of(arena, key);
    const char *claim = cache_link_target(cache, KIND_INSTANCE, instance, LINK_CLAIM);
    return namespace_of(
        arena,
        claim ? claim
              : text_or(cache_link_target(cache, KIND_INSTANCE, instance, LINK_SPARE_OF), key));
}
