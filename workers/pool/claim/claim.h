/* The claim job: binds a Nextcloud to an instance; spec down, status and login up. */
#pragma once

#include "workers/store.h"

job_function claim_job;

/* The instance that is bound to the job's claim, or NULL. */
bool claim_find_instance(struct job *job, enum freshness freshness, json_object **instance_r);

/* The retained instance that the job's claim waits for, read live; or NULL. */
bool claim_find_awaited(struct job *job, json_object **instance_r);

/* Binds a claim that has no instance, or finishes a binding that was cut off. */
json_object *claim_bind(struct job *job);

/* Writes the finalizer, the instance's address and the token on the claim. NULLs clear the two. */
bool claim_note_choice(struct job *job, const char *instance_key, const char *token);

/* Deletes the namespace of a binding that was cut off before it had made its instance. */
bool claim_abandon_choice(struct job *job);

/* claim_check.c: the pools from which the claim may have its profile; NULL if that is refused. */
json_object *claim_pools_for_profile(struct job *job, json_object *pools);

/* Refuses to lay the claim's spec over an instance's template: for profile, size or damage. */
bool claim_check_instance(struct job *job, json_object *instance);

/* claim_warnings.c: sets the conditions that tell of a pool or an instance that it did not get. */
void claim_set_warnings(struct job *job, json_object *instance, json_object *status);

/* The finalizer: carries out the reclaim policy. */
bool claim_finalize(struct job *job);

/* Where a claim's copy of the admin login is, given its instance's name. */
struct address claim_login_address(struct job *job, const char *instance_name);
