/* One line of Nextcloud's log. The tenant can write any line, so the results are yet to be escaped.
 */
#pragma once

#include "contrib/kubectl-nextcloud/screen.h"

struct log_entry {
    enum tone tone;
    const char *heading; /* the time and the level; "" for a line that is not Nextcloud's */
    const char *text;
};

struct log_entry log_entry_for_people(struct arena *arena, const char *line);

/* The line itself if it is a JSON object, or else an object with the line as its `message`. */
const char *log_entry_as_json(struct arena *arena, const char *line);
