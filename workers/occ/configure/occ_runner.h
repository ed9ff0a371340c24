/*
 * The runner: it does all that a dialog with occ (lib/model/instance/occ_steps/occ_dialog.h) asks
 * for. How the calls reach the pod is known here alone.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"
#include "workers/occ/exec/occ_exec.h"

/*
 * Plays the procedure to its end, and fails if that does. Either way, `record->done` and the draft
 * `*status` are left as far as it has got.
 */
bool occ_runner_run(struct occ_exec *exec, struct record *record, json_object **status,
                    occ_procedure *procedure, const void *context);
