/* What is done once in a new Nextcloud, so that no tenant waits for it or is warned of it. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/* A task that fails is only logged. It fails if a call is cut off, or would leave an account. */
bool after_install_run(struct occ_dialog *dialog);
