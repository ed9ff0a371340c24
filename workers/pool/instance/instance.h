/*
 * The instance job: decides what an instance should be, makes all of it that is not Helm's or
 * occ's, and publishes a digest for each of those two. A step that refuses ends the pass before
 * anything that is running has changed.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/upgrade.h"
#include "workers/store.h"

job_function instance_job;

/* One run of it. Each field is filled by the step named beside it. */
struct pass {
    struct job *job;
    struct arena *arena;
    json_object *instance;
    json_object *status; /* the draft */

    json_object *claim, *profile, *version_map, *effective; /* instance.c */
    json_object *record, *draft; /* the same; plan_begin() writes the draft to the record */
    bool installed;

    json_object *placement; /* placement_settle() */
    json_object *pin;       /* versions_decide() */
    struct upgrade upgrade; /* the same */

    json_object *references;    /* secrets_read() */
    json_object *credentials;   /* the same: purpose to values */
    json_object *inputs;        /* the same: what may restart it from outside, with revisions */
    json_object *initial_admin; /* secrets_generate() */

    bool host_settled;                      /* host_lock(): the cache shows it as wanted */
    bool servers_ready;                     /* parts_provide() */
    bool release_held_back, release_is_new; /* plan_update() */
    json_object *unchecked_values; /* the same: of a release that waits for database_check() */

    bool awaits_last_look; /* restart_admit(): it holds a slot for a step, which occ has yet to see
                            */
    const char *turn;      /* the same: that slot's UID, once the cache shows it */
};

/* Reads an instance's part, refusing one that is not its own. */
bool pass_read_part(struct pass *pass, enum kind kind, const char *part, json_object **object_r);

/* Has the job woken when this Secret ("secrets") or lock ("locks") changes. */
void pass_depend_on(struct pass *pass, const char *list, struct address address);

json_object *pass_pods(struct pass *pass);
struct rollout pass_rollout(struct pass *pass, const char *release);
bool pass_never_had_pods(const struct pass *pass); /* by the record's own word */
bool pass_has_managed_redis(const struct pass *pass);

/* The profile's key among the inputs of a release. */
const char *pass_profile_input(const struct pass *pass);

/* instance_secrets.c. Reading changes nothing, so a moved database is refused before a copy. */
bool secrets_read(struct pass *pass);
bool secrets_generate(struct pass *pass);
bool secrets_copy(struct pass *pass); /* for plan_update(), once the release is decided */

/* After a pass that failed early: keeps the list of the operator's Secrets that it was granted. */
void secrets_keep_proof(struct pass *pass);

/* A digest of secret values that gives nothing away to whoever cannot read Secrets. */
const char *secrets_digest(struct pass *pass, json_object *values);

/* instance_version.c */
bool versions_decide(struct pass *pass);
struct verdict versions_overrule(struct pass *pass, struct verdict health);

/* instance_placement.c. It may delete volume claims that have no volume. */
bool placement_settle(struct pass *pass);

/* instance_host.c */
bool host_guard_ingress(struct pass *pass); /* locks the host that it serves, or stops serving it */
bool host_decide_https(struct pass *pass);  /* may edit the effective spec */
bool host_lock(struct pass *pass);
bool host_expose(struct pass *pass);
bool host_withdraw(struct pass *pass);

/* instance_database.c */
bool database_lock(struct pass *pass);
bool database_needs_check(struct pass *pass);
bool database_check(struct pass *pass);

/* instance_parts.c */
bool parts_provide(struct pass *pass); /* volumes and servers */
bool parts_provide_start_script(struct pass *pass);
bool parts_prune(struct pass *pass); /* only once it is Ready without them */

/* instance_plan.c: the record, and status.desired from it. */
bool plan_begin(struct pass *pass);
bool plan_update(struct pass *pass);
const char *plan_release_digest(struct pass *pass); /* of what it wants now, admitted or not */

/* instance_restart.c. `before` and `after` are the record's `released`; `after` is added to. */
bool restart_admit(struct pass *pass, json_object *before, json_object *after, bool *admitted_r);
bool restart_settle(struct pass *pass, const struct verdict *health, const struct rollout *rollout);

/* instance_teardown.c. Sets `blocked_r` if the instance is to live on for its claim. */
bool teardown_run(struct pass *pass, bool *blocked_r);

/* instance_grace.c */
bool grace_erase_if_over(struct pass *pass, bool *erased_r);
