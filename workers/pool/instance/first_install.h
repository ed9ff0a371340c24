/* The looks that the first install waits for. empty_check.h says what they are. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Whether the release has to wait for any of them. */
bool first_install_must_wait(struct instance_run *run);

/* Starts or judges each look that the release waits for, and removes what is left of the others. */
bool first_install_check(struct instance_run *run);

/* Whether all that lies under its prefix is its own. */
bool first_install_proves_prefix(struct instance_run *run);

/* Sets status.objectPrefix, which permits erasing there, once that prefix is proven its own. */
void first_install_publish_prefix(struct instance_run *run);
