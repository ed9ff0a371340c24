/* Between a phase and its name. */
#include "lib/model/api/phase.h"

#include "lib/base/text.h"

static const char *const names[] = {
    [PHASE_PENDING] = "Pending",     [PHASE_PROVISIONING] = "Provisioning",
    [PHASE_ASSIGNING] = "Assigning", [PHASE_CONFIGURING] = "Configuring",
    [PHASE_READY] = "Ready",         [PHASE_UPGRADING] = "Upgrading",
    [PHASE_RESTORING] = "Restoring", [PHASE_SUSPENDED] = "Suspended",
    [PHASE_SCALING] = "Scaling",     [PHASE_RUNNING] = "Running",
    [PHASE_SUCCEEDED] = "Succeeded", [PHASE_FAILED] = "Failed",
    [PHASE_DELETING] = "Deleting",
};

const char *phase_name(enum phase phase)
{
    return names[phase];
}

enum phase phase_of(json_object *object)
{
    array_each (name, names)
        if (text_equal(*name, json_text(object, "status.phase")))
            return (enum phase)(name - names);
    return PHASE_PENDING;
}
