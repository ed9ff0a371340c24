/* The configure job's two dialogs with occ. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/* All of the plan but the maintenance tasks. The context is the `struct configure_plan`. */
occ_procedure configure_work_follow_plan;

/* The maintenance tasks, which may take hours. It needs no context. */
occ_procedure configure_work_maintain;
