/* Whose turn a job uses up. */
#pragma once

#include "supervisor/queue.h"

/*
 * The namespace of the tenant's Nextcloud, wherever its instance lives; the pool, for a spare; else
 * the object's own namespace. `cache` is a struct cache.
 */
queue_owner_function task_owner;
