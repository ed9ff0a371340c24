/* The scripts in conf/export, which are compiled in: the commands that run them, and their input.
 */
#pragma once

#include "lib/base/json.h"

/* PHP as the web user. It takes one of the two lines below as its input. */
json_object *source_scripts_php(struct arena *arena);

/* For read.php. `host` is that of host_settings.h, or NULL. */
const char *source_scripts_read(struct arena *arena, const char *task, json_object *host,
                                bool skips_missing);
const char *source_scripts_pause(struct arena *arena, bool removes_gate);

/* It takes what the task `rows` prints as its input. */
json_object *source_scripts_dump(struct arena *arena, const char *database);
