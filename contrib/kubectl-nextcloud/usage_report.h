/* What tenants use, for people and for spreadsheets. A figure that is not known is never 0. */
#pragma once

#include <time.h>

#include "contrib/kubectl-nextcloud/screen.h"

/* {kind, namespace, name, claim, title, url, phase, measured}, and the fields of its status.usage.
 */
json_object *usage_report_item(struct arena *arena, json_object *subject);

void usage_report_show_table(struct screen *screen, json_object *items, bool has_headings,
                             time_t now);
void usage_report_show_csv(struct screen *screen, json_object *items, bool has_headings);

/* A status.usage, which may be NULL, in one line. */
const char *usage_report_explain(struct arena *arena, json_object *usage, time_t now);
