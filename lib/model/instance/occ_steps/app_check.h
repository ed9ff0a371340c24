/*
 * The check before a major step: whether each enabled app will still run afterwards.
 *
 * A value of REQUEST_ACCEPT_APPS is new until it is spent: on the first step that needs it, before
 * that step or after, or else by the end of the upgrade. So it may be set ahead of the wait.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/* Whether the step to `next` needs the check. */
bool app_check_is_needed(const struct occ_done *done, const char *next);

/* A digest of all that calls for another check when it changes. */
const char *app_check_basis(struct arena *arena, json_object *instance,
                            const struct occ_wanted *wanted, const struct occ_done *done,
                            json_object *finished_commands);

/*
 * Fills in the note's `obstacle` and `check`. A check that fails is an obstacle too. The note must
 * not be in `done` yet, where it would be saved before the call and let the step go.
 */
void app_check_run(struct occ_dialog *dialog, struct upgrade_note *note);

/* Spends a new value. False if there is none. */
bool app_check_spend_acceptance(struct occ_dialog *dialog);
