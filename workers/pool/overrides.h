/*
 * An override is a NextcloudProfile with a built-in's name, or the NextcloudVersionMap. One that
 * has gone may be back in a moment, and an instance cannot go back from the built-in version and
 * size. So each that was used is noted among the locks, and nothing new is made without it.
 */
#pragma once

#include "workers/store.h"

#define VERSION_MAP "default"

/* Notes those that this spec gets. */
bool overrides_note(struct job *job, json_object *spec);

/* Each refuses the absence of one that was noted. `profile` and `map` may be NULL. */
bool overrides_check_profile(struct job *job, json_object *spec, json_object *profile,
                             struct error *error);
bool overrides_check_version_map(struct job *job, json_object *map, struct error *error);
