/*
 * The instance that the job's claim has chosen, which it notes in an annotation. A tenant can forge
 * that, so it proves nothing.
 */
#pragma once

#include "workers/store.h"

/* Live; NULL if there is no choice or no such instance. */
bool claim_choice_read(struct job *job, json_object **instance_r);

/* Writes the finalizer, the instance's address and the token on the claim. NULLs clear the two. */
bool claim_choice_note(struct job *job, const char *instance_key, const char *token);

/* Deletes the namespace of a binding that was cut off before it had made its instance. */
bool claim_choice_abandon(struct job *job);
