/* Reading what occ prints. It exits 0 on many failures, so only its words count. */
#pragma once

#include "lib/base/json.h"

/* The last line that is a JSON object, since PHP may print warnings ahead of it; else NULL. */
json_object *occ_output_json(struct arena *arena, const char *output);

/* From the JSON of `occ status`: refuses unless Nextcloud is usable, and says what to do. */
bool occ_output_check_status(json_object *status, struct error *error);

/* Whether standard error, which may be NULL, says that Nextcloud is not in its usual state. */
bool occ_output_has_banner(const char *errors);

/* One short line of what occ said, without a stack trace, whose arguments may be secrets. */
const char *occ_output_gist(struct arena *arena, const char *output, const char *errors);
