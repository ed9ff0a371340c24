/* Where a definition says that a chart is: `template.source` of one of its versions. */
#pragma once

#include "lib/base/json.h"

/*
 * Refuses a source with a part that helm or git could take for a flag, a login or a local file.
 * The CRD says the same, but a cluster may still have Kubermatic's, which does not.
 */
bool source_check(json_object *source, struct error *error);

/* The host of a URL, with its port if it names one; "" for what is no URL. */
const char *url_host(struct arena *arena, const char *url);
