/* What is sent to a pod: the command that starts calls.php, and the lines that it reads. */
#pragma once

#include "lib/model/instance/occ_steps/occ_call.h"

/* `purpose` has no effect but to show in the API server's audit log. 0 seconds take no lock. */
json_object *occ_programs_command(struct arena *arena, const char *purpose, int seconds_for_lock,
                                  const char *tenant);
const char *occ_programs_first_line(struct arena *arena);

/* Both streams of the answer will end in a line that begins with `end`. */
const char *occ_programs_line(struct arena *arena, const struct occ_call *call, int seconds,
                              const char *end);
