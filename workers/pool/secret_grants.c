/* Remembering the Secrets that an instance was granted. */
#include "workers/pool/secret_grants.h"

#include <string.h>

#include "lib/base/text.h"
#include "workers/pool/lock.h"

/* Its subject is the instance's key and the names, with a space before each name. */
#define LOCK_GRANT "secret-grant"

static void append_names(struct arena *arena, json_object *names, const char *subject)
{
    for (const char *space = strchr(subject, ' '); space; space = strchr(space + 1, ' '))
        json_append(names,
                    json_string(arena, text_copy(arena, space + 1, strcspn(space + 1, " "))));
}

json_object *secret_grants_list(struct job *job)
{
    json_object *names = json_build(job->arena, "[]");

    json_each (lock, lock_list_held(job, LOCK_GRANT))
        append_names(job->arena, names, text_or(json_text(lock, "data.subject"), ""));
    /* Until there is a lock, or the cache shows it, the status says what was read before. */
    json_each (key,
               json_count(names) > 0 ? NULL : json_at(job->object, "status.dependencies.secrets")) {
        struct address secret = key_split(job->arena, json_text(key, ""));
        if (text_equal(secret.namespace, json_text(job->config, "namespace")))
            json_append(names, json_string(job->arena, secret.name));
    }
    return names;
}

bool secret_grants_keep(struct job *job, json_object *names)
{
    const char *subject = text_format(job->arena, "%s %s", object_key(job->arena, job->object),
                                      json_join(job->arena, names, " "));
    bool held;

    return (json_count(names) == 0 || lock_take(job, LOCK_GRANT, subject, FROM_CACHE, &held)) &&
           lock_free(job, LOCK_GRANT, subject);
}
