/* Who may hold the lease. */
#include "lib/config/election.h"

#include <math.h>
#include <stdio.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

const char *election_holder(json_object *lease)
{
    const char *holder = json_text(lease, "spec.holderIdentity");
    return holder && *holder ? holder : NULL;
}

bool election_may_take(struct sighting *sighting, json_object *lease, const char *me, double now)
{
    SCOPED_ARENA(arena);
    const char *holder = election_holder(lease);
    const char *digest = json_digest(arena, json_at(lease, "spec"));

    /* Deleting a lease frees nothing: its holder works on, and may have renewed it just before. */
    if (!lease && *sighting->digest) {
        *sighting->digest = '\0';
        sighting->free_at = now + sighting->wait;
    } else if (lease && !text_equal(digest, sighting->digest)) {
        bool anothers = holder && !text_equal(holder, me);
        (void)snprintf(sighting->digest, sizeof sighting->digest, "%s", digest);
        sighting->wait = anothers ? (double)json_integer(lease, "spec.leaseDurationSeconds", 0) : 0;
        sighting->free_at = now + sighting->wait;
    }
    return now >= sighting->free_at;
}

static const char *micro_time(struct arena *arena, struct timespec time)
{
    return text_format(arena, "%.19s.%06ldZ", timestamp_format(arena, time.tv_sec),
                       time.tv_nsec / 1000);
}

json_object *election_held(struct arena *arena, json_object *lease, const char *me, double duration,
                           struct timespec now)
{
    bool renewal = text_equal(election_holder(lease), me);
    const char *stamp = micro_time(arena, now);

    return json_build(arena,
                      "{holderIdentity: %s, leaseDurationSeconds: %ld, acquireTime: %s,"
                      " renewTime: %s, leaseTransitions: %ld}",
                      me, (long)ceil(duration),
                      renewal ? json_text(lease, "spec.acquireTime") : stamp, stamp,
                      json_integer(lease, "spec.leaseTransitions", 0) + (lease && !renewal));
}

json_object *election_released(struct arena *arena, json_object *lease)
{
    return json_merge(arena, json_at(lease, "spec"),
                      json_build(arena, "{holderIdentity: '', leaseDurationSeconds: 1}"));
}
