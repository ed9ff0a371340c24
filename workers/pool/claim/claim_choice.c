/* Reading, writing and dropping the choice. */
#include "workers/pool/claim/claim_choice.h"

#include "lib/model/api/names.h"
#include "workers/pool/namespaces.h"

bool claim_choice_read(struct job *job, json_object **instance_r)
{
    struct address choice =
        key_split(job->arena, object_annotation(job->object, ANNOTATION_INSTANCE));

    *instance_r = NULL;
    return !choice.namespace || store_read(job, KIND_INSTANCE, choice, LIVE, instance_r);
}

bool claim_choice_note(struct job *job, const char *instance_key, const char *token)
{
    json_object *edited = json_copy(job->arena, job->object);

    object_set_finalizer(edited, FINALIZER, true);
    object_set_annotation(edited, ANNOTATION_INSTANCE, instance_key);
    object_set_annotation(edited, ANNOTATION_TOKEN, token);
    return store_update(job, KIND_CLAIM, &job->object, edited);
}

bool claim_choice_abandon(struct job *job)
{
    struct address choice =
        key_split(job->arena, object_annotation(job->object, ANNOTATION_INSTANCE));
    json_object *unmade = kind_new_object(job->arena, KIND_INSTANCE, choice), *namespace;

    object_set_annotation(unmade, ANNOTATION_CLAIM_UID, object_uid(job->object));
    return !choice.namespace || (namespaces_find_unused(job, unmade, &namespace) &&
                                 store_delete(job, KIND_NAMESPACE, namespace));
}
