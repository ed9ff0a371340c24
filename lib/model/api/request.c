/* Reading requests, and passing them from a claim to its instance. */
#include "lib/model/api/request.h"

#include "lib/model/api/names.h"

#define OF_INSTANCE API_GROUP "/%s"
#define OF_CLAIM API_GROUP "/claim-%s"

json_object *request_read(struct arena *arena, json_object *instance, const char *name)
{
    json_object *request =
        json_build(arena, "{instance: %s, claim: %s}",
                   object_annotation(instance, text_format(arena, OF_INSTANCE, name)),
                   object_annotation(instance, text_format(arena, OF_CLAIM, name)));
    return json_count(request) ? request : NULL;
}

bool request_is_new(json_object *now, json_object *seen)
{
    json_each_member (source, now)
        if (!json_equal(source.value, json_member(seen, source.key)))
            return true;
    return false;
}

void request_pass_down(json_object *claim, json_object *instance)
{
    static const char *const names[] = {REQUEST_RECONCILE, REQUEST_CHECK_APPS, REQUEST_MAINTENANCE,
                                        REQUEST_ACCEPT_APPS, REQUEST_UPDATE_PODS};
    SCOPED_ARENA(arena);

    array_each (name, names)
        object_set_annotation(instance, text_format(arena, OF_CLAIM, *name),
                              object_annotation(claim, text_format(arena, OF_INSTANCE, *name)));
}
