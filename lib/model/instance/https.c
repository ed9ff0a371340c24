/* Keeping a host on HTTP until it has a certificate. */
#include "lib/model/instance/https.h"

#include "lib/base/text.h"

bool https_needs_certificate(json_object *effective, const char *plain_host)
{
    return json_flag(effective, "ingress.tls.byDefault", false) &&
           text_equal(json_text(effective, "ingress.host"), plain_host);
}

void https_postpone(json_object *effective)
{
    SCOPED_ARENA(arena);

    json_set(effective, "ingress.tls", json_build(arena, "{enabled: false, postponed: true}"));
}
