/* When the generated admin's account may be deleted. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/account.h"

#define BOUND(assigned)                                                                       \
    "{metadata: {labels: {assigned: '" assigned "'}, annotations: {k8s.bnerd.com/claim: t/c," \
    " k8s.bnerd.com/claim-uid: u, k8s.bnerd.com/binding-token: k}}}"
#define SPARE "{metadata: {labels: {assigned: 'false'}}}"
#define NEVER "{first_seen: never, last_seen: never}"
#define ONCE "{first_seen: '2026-01-01T10:00:00+00:00', last_seen: '2026-01-01T10:00:00+00:00'}"
#define OFTEN "{first_seen: '2026-01-01T10:00:00+00:00', last_seen: '2026-01-02T10:00:00+00:00'}"

TEST(only_proof_permits_deleting)
{
    static const struct {
        const char *name;
        bool unused;
        const char *instance, *claim, *account;
        bool in_use;
    } rows[] = {
        {"a handover", true, BOUND("true"), "{}", ONCE},
        {"of a fresh instance", true, BOUND("true"), "{}", NEVER},
        {"a spare", true, SPARE, NULL, ONCE},
        {"made by a person, with their own admin", true, "{}", NULL, NEVER},

        {"made by a person", false, "{}", NULL, ONCE},
        {"the record knows of use", false, BOUND("true"), "{}", ONCE, .in_use = true},
        {"handed over", false, BOUND("true"),
         "{metadata: {annotations: {k8s.bnerd.com/handed-over: then}}}", NEVER},
        {"and its annotations replaced", false, BOUND("true"), "{status: {adminSecret: s}}", ONCE},
        {"an earlier tenant has worked there", false, BOUND("true"), "{}", OFTEN},
        {"the claim is gone", false, BOUND("true"), NULL, NEVER},
        {"or another", false, BOUND("true"), "{metadata: {uid: v}}", NEVER},
        {"retained", false, BOUND("retained"), "{}", NEVER},
        {"Nextcloud does not say", false, SPARE, NULL, "{}"},
        {"or does not know", false, SPARE, NULL, "{first_seen: unknown, last_seen: unknown}"},
    };

    array_each (row, rows) {
        struct initial_admin_facts facts = {
            tree(row->instance),
            row->claim ? tree_over("{metadata: {namespace: t, name: c, uid: u}}", row->claim)
                       : NULL,
            tree(row->account), &(struct occ_done){.in_use = row->in_use}};
        about(row->name);
        expect(account_was_never_given(&facts) == row->unused);
    }
}

TEST(an_admin_is_in_the_group_admin)
{
    expect(account_is_admin(tree("{groups: [staff, admin]}")));
    expect(!account_is_admin(tree("{user_id: admin, groups: [Admin, admins]}")));
    expect(!account_is_admin(NULL));
}
