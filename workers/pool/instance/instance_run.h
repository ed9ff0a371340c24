/* One run of the instance job, as its steps share it. */
#pragma once

#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/upgrade.h"
#include "workers/pool/instance/secret_sources.h"

/* Each group is filled by the file named beside it. */
struct instance_run {
    struct job *job;
    struct arena *arena;
    json_object *instance;
    json_object *status; /* the draft */

    struct record record; /* inputs.c; later steps edit it, and desired.c saves it */
    bool installed;
    json_object *claim, *profile, *version_map, *effective;
    struct secret_sources secrets;

    json_object *own_logins;     /* own_logins.c: as the record is to note them */
    json_object *chosen_secrets; /* by purpose, the key of the Secret to read */
    const char *shared_login;    /* what it still shares, as a sentence; or NULL */
    bool key_is_shared;

    struct upgrade upgrade; /* version_choice.c */
    bool has_certificate;   /* exposure.c: it has been seen in the Secret INSTANCE-tls */
    bool host_settled;      /* exposure.c: the cache shows it as wanted */

    json_object *images; /* image_copies.c */

    /* That and exposure.c: an image or alias that it goes on without. It shows in place of Ready.
     */
    struct error left_out;

    json_object *initial_admin; /* provision.c: its Secret */
    bool servers_ready;

    struct release_plan release; /* desired.c */
    bool release_held_back;
    bool release_is_new; /* this run has saved it */
    bool awaits_empty_check;
    struct obstacle refusal; /* first_install.c: why that check's Job has no pod */

    bool release_is_admitted; /* restart_slots.c */
    const char *turn;         /* the UID of its slot, once the cache shows that */
    bool awaits_last_look;    /* it holds the slot for a step, which occ has yet to see */
};

/* Reads one of the instance's parts, and refuses one that is not its own. */
bool instance_run_read_part(struct instance_run *run, enum kind kind, const char *part,
                            json_object **object_r);

/* Its claim, or else itself. NULL if it names a claim from a namespace that is not made for that.
 */
bool instance_run_find_owner(struct instance_run *run, json_object **owner_r);

/* Has the job woken when this object changes. `list` is one of status.dependencies. */
void instance_run_depend_on(struct instance_run *run, const char *list, struct address address);

/* From the cache. */
json_object *instance_run_pods(struct instance_run *run);
json_object *instance_run_deployment(struct instance_run *run);
json_object *instance_run_pool(struct instance_run *run);
json_object *instance_run_command(struct instance_run *run); /* the one that is running */
struct rollout instance_run_rollout(struct instance_run *run, const char *release);

struct part_facts instance_run_part_facts(const struct instance_run *run);

/* A digest of secret values that gives nothing away to whoever cannot read Secrets. */
const char *instance_run_digest_secrets(struct instance_run *run, json_object *values);
