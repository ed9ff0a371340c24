/* Giving a claim an instance: one on offer, a spare, or a fresh one. */
#pragma once

#include "workers/store.h"

/* Binds a claim that has no instance, or finishes a binding that was cut off. NULL on failure. */
json_object *claim_bind(struct job *job);
