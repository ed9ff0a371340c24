/* What spec.ingress says about the way between a user and Nextcloud. All take an effective spec. */
#pragma once

#include "lib/base/json.h"

#define WEB_DEFAULT_UPLOAD_BYTES (16L << 30) /* what Nextcloud recommends */

/* Refuses what no schema can. */
bool web_check(json_object *spec, struct error *error);

/* The port of the chart's Service. */
long web_service_port(json_object *spec);

/* ingress.maxUploadSize in bytes; 0 if it is not set. */
long web_upload_bytes(json_object *spec);

/* Whether it has a host and HTTPS, with a certificate that somebody has named or is known to hold.
 */
bool web_is_sure_of_certificate(json_object *spec);

/* Whether it has them with the certificate that is to appear in the Secret INSTANCE-tls. */
bool web_expects_certificate(json_object *spec);
