/*
 * Nextcloud Office opens no document until it has asked its server what that can do, which by
 * itself it does once an hour. That server may be slow or away, so Ready does not wait: the step
 * only notes that Office is to be connected, and the next run of the configure job does it.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

json_object *step_office_want(struct arena *arena, const struct occ_wanted_facts *facts);
bool step_office_apply(struct occ_dialog *dialog, json_object *url);

/* Sets the condition OfficeConnected. A failure is tried again later. */
void step_office_connect(struct occ_dialog *dialog);
