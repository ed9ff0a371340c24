/* Checking a scraper's token, and handing the page out. */
#include "supervisor/scrape.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "lib/base/digest.h"
#include "lib/base/file.h"
#include "lib/base/listen.h"
#include "lib/base/text.h"

#define SCHEME "Bearer "

struct scrape {
    const struct tenant_metrics *tenants;
    struct tenant_cursor cursor;
    struct buffer unread;
};

static const char *read_token(struct arena *arena, const char *path, struct error *error)
{
    const char *content = path ? file_read(arena, path, error) : NULL;
    const char *token = content ? text_trim(arena, content) : NULL;

    if (!path)
        error_set(
            error, NO_REASON,
            "the metrics are closed on this address; set http.tokenFile, or http.anonymousMetrics");
    else if (!content)
        error_add_context(error, "http.tokenFile");
    else if (!*token)
        error_set(error, NO_REASON, "http.tokenFile: %s is empty; put a token into it", path);
    else
        return token;
    return NULL;
}

enum scrape_access scrape_check_access(json_object *config, const char *address,
                                       const char *authorization, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *path = json_text(config, "http.tokenFile");

    if (json_flag(config, "http.anonymousMetrics", false) ||
        (!path && listen_address_is_loopback(address)))
        return SCRAPE_ALLOWED;
    const char *token = read_token(arena, path, error);
    if (!token)
        return SCRAPE_CLOSED;
    /* By their digests, so that the time which this takes says nothing about the token. */
    if (authorization && strncasecmp(authorization, SCHEME, strlen(SCHEME)) == 0 &&
        text_equal(digest_text(arena, text_trim(arena, authorization + strlen(SCHEME))),
                   digest_text(arena, token)))
        return SCRAPE_ALLOWED;
    error_set(error, NO_REASON, "the metrics need the bearer token in http.tokenFile");
    return SCRAPE_NEEDS_TOKEN;
}

struct scrape *scrape_new(const char *beginning, const struct tenant_metrics *tenants)
{
    struct scrape *scrape = memory_alloc(sizeof *scrape);

    *scrape = (struct scrape){tenants, .unread.limit = SIZE_MAX / 2};
    buffer_append(&scrape->unread, beginning, strlen(beginning));
    return scrape;
}

void scrape_free(struct scrape *scrape)
{
    buffer_clear(&scrape->unread);
    free(scrape);
}

size_t scrape_read(struct scrape *scrape, char *bytes, size_t size)
{
    tenant_metrics_print(scrape->tenants, &scrape->cursor, &scrape->unread, size);
    size_t length = MIN(size, scrape->unread.length);

    memcpy(bytes, buffer_text(&scrape->unread), length);
    buffer_drop_front(&scrape->unread, length);
    return length;
}
