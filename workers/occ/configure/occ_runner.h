/*
 * The runner: it does all that a dialog with occ (lib/model/instance/occ_steps/occ_dialog.h) asks
 * for. How the calls reach the pod is known here alone.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"
#include "workers/occ/exec/occ_exec.h"

/* What the dialogs of one run of the job are about. */
struct occ_subject {
    struct occ_exec exec;
    bool is_spare;
    struct record *record;
    json_object *finished_commands;
    json_object *status; /* the draft */
};

/*
 * Plays the procedure to its end, and fails if that does. Either way, the record's `done` and the
 * draft are left as far as it has got.
 */
bool occ_runner_run(struct occ_subject *subject, occ_procedure *procedure, const void *context);
