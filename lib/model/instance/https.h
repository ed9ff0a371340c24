/* When a host that is served over HTTP moves to HTTPS. */
#pragma once

#include "lib/base/json.h"

/*
 * Whether HTTPS must wait for a certificate: it is only the default, and people use `plain_host`
 * over HTTP.
 */
bool https_needs_certificate(json_object *effective, const char *plain_host);

/* Edits the effective spec so that it stays on HTTP meanwhile. */
void https_postpone(json_object *effective);
