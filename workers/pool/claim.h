/* The claim job: binds a Nextcloud to an instance; spec down, status and login up. */
#pragma once

#include "workers/store.h"

job_function claim_job;

/* The instance that is bound to the job's claim, or NULL. */
bool claim_find_instance(struct job *job, enum freshness freshness, json_object **instance_r);

/* Binds a claim that has no instance, or finishes a binding that was cut off. */
json_object *claim_bind(struct job *job);

/* Writes the finalizer, the instance's address and the token on the claim. NULLs clear the two. */
bool claim_note_choice(struct job *job, const char *instance_key, const char *token);

/* Deletes the namespace of a binding that was cut off before it had made its instance. */
bool claim_abandon_choice(struct job *job);

/* The finalizer: carries out the reclaim policy. */
bool claim_release(struct job *job);

/* Where a claim's copy of the admin login is, given its instance's name. */
struct address claim_login_address(struct job *job, const char *instance_name);
