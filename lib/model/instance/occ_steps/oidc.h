/*
 * Which row of user_oidc's table serves spec.oidc. Accounts are made from the row's id, so a
 * provider keeps its row for good: one that leaves is taken out of the table, and set aside.
 *
 * `oidc` is the step's value, and may be NULL. `done->providers` names the rows in the table that
 * are ours; all others are the tenant's. While the app is declared off, its rows stay as they are.
 */
#pragma once

#include "lib/model/instance/record.h"

/* Whether a provider of ours that the spec does not name may still log people in. */
bool oidc_has_leftovers(json_object *oidc, const struct occ_done *done);

struct oidc_plan {
    json_object *keep;   /* the row that is to serve the spec; NULL if a new one is, or none */
    json_object *retire; /* a list */
    bool moves;          /* `keep` has to be renamed or brought back */
};

/*
 * `found` lists {id, providerName, clientId, discoveryUri, retired, nameInAccounts}. Any failure is
 * a refusal of the name; the plan then still stands, and leaves `keep` as it is.
 */
bool oidc_decide(struct arena *arena, json_object *oidc, const struct occ_done *done,
                 json_object *found, struct oidc_plan *plan_r, struct error *error);
