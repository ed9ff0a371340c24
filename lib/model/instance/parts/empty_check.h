/*
 * The looks that come before the first install, into the places that an instance does not make
 * itself. Installing into a database that holds a Nextcloud would open the former tenant's
 * accounts, and into a used S3 prefix would overwrite their files. Each look is a Job beside the
 * instance, since only there does a server's name mean what it means to Nextcloud.
 */
#pragma once

#include "lib/model/instance/parts/errand.h"
#include "lib/model/instance/record.h"

enum empty_check {
    EMPTY_CHECK_DATABASE,
    EMPTY_CHECK_BUCKET,
    EMPTY_CHECK_COUNT,
};

struct empty_check_facts {
    json_object *instance, *effective;
    json_object *credentials; /* by their purposes */
    json_object *values;      /* the chart's, for the image and the nodes */
    const char *rclone_image;
    struct record *record;
    bool installed;
};

/* Whether the release has to wait for this look. */
bool empty_check_is_due(struct arena *arena, enum empty_check check,
                        const struct empty_check_facts *facts);

/* Whether the instance has such a place, and all that lies there is its own. */
bool empty_check_has_passed(struct arena *arena, enum empty_check check,
                            const struct empty_check_facts *facts);

/* Notes in the record that the place was empty, so that what the install puts there is its own. */
void empty_check_note(struct arena *arena, enum empty_check check,
                      const struct empty_check_facts *facts);

/* Makes the bucket's look due if the record's placement now names another one than `before`. */
void empty_check_follow_placement(struct record *record, json_object *before);

/* Makes it due again in any case. */
void empty_check_forget_prefix(struct record *record);

/* The name of both the Job and the Secret that it reads, which holds the login. */
const char *empty_check_part(enum empty_check check);
json_object *empty_check_login(enum empty_check check, const struct empty_check_facts *facts);
json_object *empty_check_job(struct arena *arena, enum empty_check check,
                             const struct empty_check_facts *facts);

/* Returns false, with the refusal for a place that is used or unreachable. */
bool empty_check_refuse(struct arena *arena, enum empty_check check,
                        const struct empty_check_facts *facts, struct errand_finding finding,
                        struct error *error);

/* Refuses again if the instance's status shows a refusal of this look. */
bool empty_check_uphold(enum empty_check check, json_object *instance, struct error *error);
