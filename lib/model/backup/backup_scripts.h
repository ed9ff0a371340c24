/* The scripts in conf/backup, which are compiled in and reach a task's pod through its Secret. */
#pragma once

#include "lib/base/json.h"

/* The text of each, by its file's name. */
json_object *backup_scripts_all(struct arena *arena);
