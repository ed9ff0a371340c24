/*
 * The step that makes the apps as declared, and the check that they still are. Only app:list is
 * believed. An app that fails is reported in the status, and fails none of these.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

bool step_apps_apply(struct occ_dialog *dialog, json_object *apps);

/* A map from app id to whether it is to be enabled, with the app that spec.oidc needs. */
json_object *step_apps_wanted(const struct occ_dialog *dialog);

/* Both leave `listed` up to date. */
bool step_apps_list(struct occ_dialog *dialog);
bool step_apps_enforce(struct occ_dialog *dialog);

/* Sets status.apps and AppsHealthy from `listed`. */
void step_apps_report(struct occ_dialog *dialog);

/* Notes which apps are missing before an upgrade. A report does this too. */
void step_apps_note_missing(struct occ_dialog *dialog);
