/* Deciding on accounts. */
#include "lib/model/instance/occ_steps/account.h"

#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"

bool account_is_admin(json_object *account)
{
    return json_find(json_at(account, "groups"), "", "admin");
}

static bool awaits_handover(json_object *instance, json_object *claim)
{
    return binding_holds(instance, claim) && !object_annotation(claim, ANNOTATION_HANDED_OVER) &&
           !json_at(claim, "status.adminSecret");
}

bool account_was_never_given(const struct initial_admin_facts *facts)
{
    const char *last_seen = json_text(facts->account, "last_seen");
    bool never_seen = text_equal(last_seen, "never");
    time_t when;
    /* The first login is the installer's. */
    bool seen_once = timestamp_parse(last_seen, &when) &&
                     text_equal(last_seen, json_text(facts->account, "first_seen"));

    if (facts->done->in_use)
        return false;
    if (instance_is_spare(facts->instance) || awaits_handover(facts->instance, facts->claim))
        return never_seen || seen_once;
    /* Whoever makes an instance can read its Secret at once, so only Nextcloud can tell. */
    return never_seen && !object_annotation(facts->instance, ANNOTATION_TOKEN);
}
