/*
 * The look that comes before an installed instance's pods start as another user, above all before
 * they stop starting as root. Nextcloud has no pod between the old ones and the new, so what the
 * new ones could not do has to be found while the old ones still serve.
 */
#pragma once

#include "lib/model/instance/record.h"

struct owner_change_facts {
    json_object *instance, *effective;
    json_object *values; /* of the release that is due */
    json_object *namespace, *pods;
    const struct record *record;
    bool installed;
};

/* Not where helm.values names the user, since that is its author's word. */
bool owner_change_needs_look(const struct owner_change_facts *facts);

/* Why it cannot be done, as far as that shows without the volume, and the cure; or NULL. */
const char *owner_change_obstacle(struct arena *arena, const struct owner_change_facts *facts);

/* An errand that tries the volume as the new user, and changes nothing. NULL without a volume. */
json_object *owner_change_job(struct arena *arena, const struct owner_change_facts *facts);

/* Adds the cure to what has kept that Job from succeeding. */
const char *owner_change_explain(struct arena *arena, const struct owner_change_facts *facts,
                                 const char *cause);

/*
 * Whether one that cannot move, or cannot be tried, gets pods that start as root again. It does if
 * it has none to keep, as after a suspension or in a restore, and its namespace admits them.
 */
bool owner_change_falls_back(const struct owner_change_facts *facts);

/* For a release that is being recorded: whom its pods leave the volume fit for. */
void owner_change_follow_release(struct record *record, json_object *values, bool installed);
