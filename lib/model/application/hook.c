/* Helm's rules for making and deleting hooks, as far as they decide what a failure leaves. */
#include "lib/model/application/hook.h"

#include "lib/base/text.h"
#include "lib/kube/object.h"

static bool helm_replaces(json_object *hook)
{
    json_object *policies = json_at(hook, "delete_policies");
    return json_count(policies) == 0 || json_find(policies, "", "before-hook-creation");
}

/* The events of the helm that follows a revision in this state, once that has been cleared. */
static const char *coming_events(const char *state)
{
    if (text_equal(state, "pending-install"))
        return "-install$";
    return text_equal(state, "uninstalling") ? "-delete$" : "-(upgrade|rollback)$";
}

/* What a hook has made for good, such as a password at install, nothing would make again. */
bool hook_is_in_the_way(json_object *hook, const char *state)
{
    const char *phase = json_text(hook, "last_run.phase");

    if (helm_replaces(hook) || !text_matches(phase, "."))
        return false;
    json_each (event, json_at(hook, "events"))
        if (text_matches(json_text(event, ""), coming_events(state)))
            return true;
    return !text_equal(phase, "Succeeded") ||
           json_find(json_at(hook, "delete_policies"), "", "hook-succeeded");
}

/* Pods may have written to a volume while helm waited for them. */
bool hook_is_disposable(json_object *live)
{
    return object_annotation(live, "helm.sh/hook") &&
           !text_equal(json_text(live, "kind"), "PersistentVolumeClaim");
}
