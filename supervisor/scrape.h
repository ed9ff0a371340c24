/* One request for /metrics: who may make it, and its answer a piece at a time. */
#pragma once

#include "supervisor/tenant_metrics.h"

enum scrape_access {
    SCRAPE_ALLOWED,
    SCRAPE_NEEDS_TOKEN, /* the request lacks the one in http.tokenFile */
    SCRAPE_CLOSED,      /* no token would do */
};

/*
 * The metrics name every tenant, and tenants' pods can reach any address but the loopback. What
 * counts is the `address` that we listen on and not who seems to ask, since a mesh's proxy asks
 * from the loopback. `authorization` is that header, or NULL. The file is read each time, so a new
 * token needs no reload.
 */
enum scrape_access scrape_check_access(json_object *config, const char *address,
                                       const char *authorization, struct error *error);

/* `beginning` is copied, and `tenants` follow it. They must outlive the scrape, which the caller
 * frees. */
struct scrape *scrape_new(const char *beginning, const struct tenant_metrics *tenants);
void scrape_free(struct scrape *scrape);

/* Gives the number of bytes, which is 0 only at the end. */
size_t scrape_read(struct scrape *scrape, char *bytes, size_t size);
