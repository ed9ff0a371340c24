/* Deciding on OpenID Connect providers. */
#include "lib/model/instance/occ_steps/oidc.h"

#include "lib/base/text.h"

enum likeness {
    STRANGER,
    SAME_NAME,
    SAME_ISSUER_RETIRED,
    SAME_ISSUER,
    SAME_BOTH_RETIRED,
    SAME_BOTH
};

bool oidc_has_leftovers(json_object *oidc, const struct occ_done *done)
{
    if (!oidc)
        return json_count(done->providers) > 0;
    json_each (name, json_flag(oidc, "enabled", false) ? done->providers : NULL)
        if (!text_equal(json_text(name, ""), json_text(oidc, "providerName")) &&
            !text_equal(json_text(name, ""), done->kept_provider))
            return true;
    return false;
}

static bool agree_on(const char *field, json_object *row, json_object *oidc)
{
    return text_equal(json_text(row, field), json_text(oidc, field));
}

static bool is_retired(json_object *row)
{
    return json_flag(row, "retired", false);
}

/* One that is just as the spec says is ours, even if a restored record does not know of it. */
static bool is_ours(json_object *row, json_object *oidc, const struct occ_done *done)
{
    return is_retired(row) || json_find(done->providers, "", json_text(row, "providerName")) ||
           (agree_on("providerName", row, oidc) && agree_on("discoveryUri", row, oidc) &&
            agree_on("clientId", row, oidc));
}

/* A provider in use may move, with its client. A name alone must not give accounts to another. */
static enum likeness likeness_of(json_object *row, json_object *oidc)
{
    bool same_name = agree_on("providerName", row, oidc);

    if (!agree_on("discoveryUri", row, oidc))
        return same_name && agree_on("clientId", row, oidc) && !is_retired(row) ? SAME_NAME
                                                                                : STRANGER;
    if (same_name)
        return is_retired(row) ? SAME_BOTH_RETIRED : SAME_BOTH;
    return is_retired(row) ? SAME_ISSUER_RETIRED : SAME_ISSUER;
}

bool oidc_decide(struct arena *arena, json_object *oidc, const struct occ_done *done,
                 json_object *found, struct oidc_plan *plan_r, struct error *error)
{
    enum likeness best = STRANGER;
    json_object *keep = NULL;
    bool name_is_taken = false;

    json_each (row, found) {
        if (!is_ours(row, oidc, done)) {
            name_is_taken |= agree_on("providerName", row, oidc);
        } else if (likeness_of(row, oidc) > best) {
            best = likeness_of(row, oidc);
            keep = row;
        }
    }
    *plan_r = (struct oidc_plan){keep, json_build(arena, "[]")};
    json_each (row, found)
        if (row != keep && !is_retired(row) && is_ours(row, oidc, done))
            json_append(plan_r->retire, row);

    bool renames = keep && !agree_on("providerName", keep, oidc);
    if (name_is_taken)
        return refuse(error, REASON_PROVIDER_NAME_TAKEN,
                      "spec.oidc.providerName is the name of a provider that was added in "
                      "Nextcloud; choose another, or delete that provider");
    if (renames && json_flag(keep, "nameInAccounts", false))
        return refuse(error, REASON_PROVIDER_NAME_FIXED,
                      "this provider's accounts have its name in their ids; set "
                      "spec.oidc.providerName back to %s",
                      json_text(keep, "providerName"));
    plan_r->moves = renames || is_retired(keep);
    return true;
}
