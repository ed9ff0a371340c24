/* Who may hold the lease. */
#include "t/unit/harness.h"

#include "lib/config/election.h"

#define HELD(holder, renewed) \
    "{spec: {holderIdentity: '" holder "', leaseDurationSeconds: 15, renewTime: " renewed "}}"

TEST(a_lease_expires_by_the_time_since_it_was_seen_to_change)
{
    static const struct {
        double now;
        const char *lease;
        bool may_take;
    } story[] = {
        {100, HELD("other", "1970-01-01T00:00:00Z"), false},
        {114, HELD("other", "1970-01-01T00:00:00Z"), false},
        {115, HELD("other", "2999-01-01T00:00:00Z"), false},
        {129, HELD("other", "2999-01-01T00:00:00Z"), false},
        {130, HELD("other", "2999-01-01T00:00:00Z"), true},
        {131, HELD("third", "a"), false},
        {132, HELD("", "a"), true},
        {133, HELD("me", "b"), true},
        {134, NULL, true},
        {135, HELD("other", "c"), false},
        {140, NULL, false},
        {154, NULL, false},
        {155, NULL, true},
    };
    struct sighting sighting = {0};

    expect(election_may_take(&sighting, NULL, "me", 0));
    array_each (step, story) {
        about(text_format(arena, "at %.0f", step->now));
        expect_number(election_may_take(&sighting, tree(step->lease), "me", step->now),
                      step->may_take);
    }
}

TEST(only_a_takeover_counts_as_a_transition)
{
    json_object *lease =
        tree("{spec: {holderIdentity: me, acquireTime: then, leaseTransitions: 3}}");
    struct timespec now = {60, 7000};

    expect_json(election_held(arena, lease, "me", 14.5, now),
                "{holderIdentity: me, leaseDurationSeconds: 15, acquireTime: then,"
                " renewTime: '1970-01-01T00:01:00.000007Z', leaseTransitions: 3}");
    expect_fields(election_held(arena, lease, "other", 15, now),
                  "{acquireTime: '1970-01-01T00:01:00.000007Z', leaseTransitions: 4}");
    expect_fields(election_held(arena, NULL, "me", 15, now), "{leaseTransitions: 0}");
    expect_fields(election_released(arena, lease), "{holderIdentity: '', leaseTransitions: 3}");
}
