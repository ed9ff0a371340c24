/* An instance's version: its pin, its next step, and the condition UpdateAvailable. */
#pragma once

#include "workers/pool/instance/instance_run.h"

bool version_choice_decide(struct instance_run *run);
