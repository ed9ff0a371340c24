/* Deleting the pending places, in an order in which none comes back, and seeing them go. */
#pragma once

#include "contrib/kubectl-nextcloud/erase/erasure.h"
#include "contrib/kubectl-nextcloud/exit_code.h"

/* Whether the caller may delete the claim and the instances. It changes nothing. */
bool removal_rehearse(struct erasure *erasure);

/*
 * Marks each place with what became of it. Gives EXIT_DONE if it has come to the end, whatever is
 * left, or else the exit code for what has stopped it.
 */
int removal_run(struct erasure *erasure);
