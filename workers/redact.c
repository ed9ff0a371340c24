/* Blanking out the secrets that a job has handed over. */
#include "workers/redact.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/text.h"

/* A shorter one would match ordinary words, and the gaps would give it away. */
enum { SHORTEST_SECRET = 6 };

static const char *in_json(struct arena *arena, const char *text)
{
    const char *quoted = json_print(arena, json_string(arena, text));
    return text_copy(arena, quoted + 1, strlen(quoted) - 2);
}

void redact_note(struct job *job, const char *secret)
{
    struct arena *arena = job->arena;

    if (!secret || strlen(secret = text_trim(arena, secret)) < SHORTEST_SECRET)
        return;
    if (!job->secrets)
        job->secrets = json_build(arena, "[]");
    /* Talk's settings are JSON within JSON. */
    const char *spellings[] = {secret, in_json(arena, secret),
                               in_json(arena, in_json(arena, secret)), text_for_url(arena, secret),
                               base64_encode(arena, secret, strlen(secret))};
    array_each (spelling, spellings)
        json_append(job->secrets, json_string(arena, *spelling));
}

const char *redact_text(struct job *job, const char *text)
{
    char *redacted = text_copy(job->arena, text, strlen(text));

    /* Sought in the original, since one secret may be a part of another. */
    json_each (noted, job->secrets) {
        const char *secret = json_text(noted, "");
        for (const char *at = text; (at = strstr(at, secret)); at += strlen(secret))
            memset(redacted + (at - text), '*', strlen(secret));
    }
    return redacted;
}
