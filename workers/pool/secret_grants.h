/*
 * Which of the operator's Secrets the job's instance may go on reading, in a shared namespace, once
 * its pool no longer names them. People can write the record there, and a restore drops the status,
 * so the list is a lock in the operator's namespace. It goes with the instance's other locks.
 */
#pragma once

#include "workers/store.h"

/* Their names, from the cache. */
json_object *secret_grants_list(struct job *job);

/* Replaces the list. No instance has a lock for an empty one. */
bool secret_grants_keep(struct job *job, json_object *names);
