/*
 * The table of all that occ sets in an instance. A step takes a value from the spec, and then
 * either adds settings to the imports, which costs no call, or makes calls of its own.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

struct occ_step {
    const char *name; /* its key in the record, which never changes */

    /* Its value, which holds no secret; NULL if nothing is wanted. */
    json_object *(*want)(struct arena *arena, const struct occ_wanted_facts *facts);

    /* The fields of the spec that it reads and a tenant may set; see spec_fields.h. */
    const char *const *opens;

    /* Those for a value, as in settings.h; NULL on failure. A key that it drops is deleted. */
    json_object *(*settings)(struct occ_dialog *dialog, json_object *value);

    /* Or its own calls, once for each change. The value is NULL if it has been taken back. */
    bool (*apply)(struct occ_dialog *dialog, json_object *value);

    /* In place of a digest of the value. While it gives NULL, the step is applied every time. */
    const char *(*digest)(const struct occ_dialog *dialog);

    bool despite_refusal; /* it is applied even if Nextcloud has refused an earlier step */
    bool is_minor;        /* after the handover, its own refusal holds up no later step */
};

/* In the order in which they are applied. It ends in a row without a name. */
extern const struct occ_step occ_steps[];

/* Sets `wanted` and `later_steps` in the record. */
void occ_steps_update_wanted(struct arena *arena, const struct occ_step *steps,
                             const struct occ_wanted_facts *facts, struct record *record);

/* Applies the steps that have changed, but for those in the background that have yet to succeed. */
bool occ_steps_apply(struct occ_dialog *dialog, const struct occ_step *steps);

/* Applies those too. A failure is announced, and tried again later. */
void occ_steps_catch_up(struct occ_dialog *dialog, const struct occ_step *steps);

/* For a Nextcloud that has lost all that was set in it. */
void occ_steps_forget(struct occ_done *done);
