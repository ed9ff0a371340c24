/* Deciding about the data of an instance that is being deleted. */
#include "lib/model/instance/deletion.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"

bool deletion_finds_it_unused(const struct deletion_facts *facts)
{
    json_object *instance = facts->instance;

    return text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_NO) &&
           !object_annotation(instance, ANNOTATION_TOKEN) && !facts->may_hold_data &&
           namespace_vouches_for(facts->namespace, instance) &&
           !instance_has_foreign_data(instance);
}

enum deletion deletion_decide(const struct deletion_facts *facts)
{
    json_object *instance = facts->instance;

    if (facts->uninstalling)
        return DELETION_LET_GO;
    /* Whoever deleted the namespace has already decided about the data. */
    if (object_annotation(instance, ANNOTATION_ERASE) || object_is_terminating(facts->namespace))
        return DELETION_ERASE;
    if (binding_holds(instance, facts->claim) && !object_label(instance, LABEL_FORCE_DELETE))
        return DELETION_BLOCKED;
    return deletion_finds_it_unused(facts) ||
                   (facts->delete_on_cleanup && !object_annotation(instance, ANNOTATION_TOKEN))
               ? DELETION_ERASE
               : DELETION_KEEP_DATA;
}
