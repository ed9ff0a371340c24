/* Where a definition says that a chart is: `template.source` of one of its versions. */
#pragma once

#include "lib/base/json.h"

/*
 * Refuses a source with a part that helm or git could take for a flag, a login or a local file.
 * The CRD says the same, but a cluster may still have Kubermatic's, which does not.
 */
bool source_check(json_object *source, struct error *error);

/* Fails on a commit with too many files or bytes, given what `git ls-tree -r -t -l` printed. */
bool source_check_listing(const char *listing, struct error *error);

/* The host of a URL, with its port if it names one; "" for what is no URL. */
const char *source_url_host(struct arena *arena, const char *url);

/* A `chartVersion` that only `exact` meets, and only if `range` covers it; NULL if it is no
 * version. */
const char *source_narrow_range(struct arena *arena, const char *range, const char *exact);
