/* The writes that begin and end an instance's life. */
#include "workers/pool/lifecycle.h"

#include "lib/base/timestamp.h"
#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "workers/pool/namespaces.h"

bool lifecycle_create(struct job *job, json_object *instance, json_object *pool,
                      bool shared_namespace, json_object **created_r)
{
    bool usable = false;

    *created_r = NULL;
    return namespaces_provide(job, instance, pool, shared_namespace, &usable) &&
           (!usable || store_create(job, KIND_INSTANCE, instance, created_r));
}

bool lifecycle_retain_for_grace(struct job *job, json_object **instance)
{
    time_t end = time(NULL) + (time_t)config_seconds(job->config, "nextcloud.deletionGrace") + 1;
    time_t present_end;

    if (instance_grace_ends(*instance, &present_end) && present_end > end)
        return true;
    return store_update(job, KIND_INSTANCE, instance,
                        binding_retain(job->arena, *instance, timestamp_format(job->arena, end)));
}

bool lifecycle_erase(struct job *job, json_object *instance)
{
    json_object *edited = json_copy(job->arena, instance);

    object_set_annotation(edited, ANNOTATION_ERASE, "true");
    return store_update(job, KIND_INSTANCE, &instance, edited) &&
           store_delete(job, KIND_INSTANCE, instance);
}
