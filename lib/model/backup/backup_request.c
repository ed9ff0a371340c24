/* A request's way into the record, and out of it again. */
#include "lib/model/backup/backup_request.h"

bool backup_request_check_is_new(json_object *request, struct error *error)
{
    const char *seen_as = object_annotation(request, ANNOTATION_SEEN_AS);

    return !seen_as || text_equal(seen_as, object_uid(request)) ||
           refuse(error, REASON_INTERRUPTED,
                  "it is a copy of one that may have been carried out, so it does not run; make a "
                  "new one, without the annotation " ANNOTATION_SEEN_AS);
}

bool backup_request_waits_for(json_object *request, json_object *instance,
                              const struct record *record)
{
    SCOPED_ARENA(arena);
    const char *namespace = object_namespace(request);
    struct address claim = key_split(arena, object_annotation(instance, ANNOTATION_CLAIM));

    return phase_of(request) == PHASE_PENDING && !object_is_terminating(request) &&
           !text_equal(object_uid(request), record->request.uid) &&
           text_equal(json_text(request, "status.instanceRef.uid"), object_uid(instance)) &&
           (text_equal(namespace, object_namespace(instance)) ||
            text_equal(namespace, claim.namespace));
}

bool backup_request_has_room(const struct record *record, json_object *served)
{
    return !record->request.uid ||
           (record->request.reason && (!served || phase_is_final(phase_of(served))));
}

void backup_request_take(struct record *record, json_object *request)
{
    record->request = (struct backup_request){
        .is_restore = json_at(request, "spec.snapshot"),
        .namespace = object_namespace(request),
        .name = object_name(request),
        .uid = object_uid(request),
    };
}

void backup_request_answer(struct record *record, enum reason reason, const char *message,
                           json_object *result)
{
    if (!record->request.uid || record->request.reason)
        return;
    record->request.reason = reason_name(reason);
    record->request.message = message;
    record->request.result = result;
}
