/* Which spare a claim takes. */
#include "t/unit/harness.h"

#include "lib/model/pool/spare_choice.h"

#define READY "{type: Ready, status: 'True'}"
#define OLD_PODS "{type: PodsOutdated, status: 'True'}"

enum { CLAIMS = 40 };

static json_object *spare_with(struct arena *arena, const char *uid, const char *conditions)
{
    return tree(text_format(
        arena,
        "{metadata: {uid: %s, generation: 1}, status: {observedGeneration: 1, conditions: [%s]}}",
        uid, conditions));
}

static int claims_that_prefer(struct arena *arena, json_object *spare, json_object *best)
{
    int count = 0;

    for (int i = 0; i < CLAIMS; i++)
        count += spare_choice_prefers(tree(text_format(arena, "{metadata: {uid: c%d}}", i)), spare,
                                      best);
    return count;
}

TEST(ready_comes_first_and_then_up_to_date)
{
    json_object *best_first[] = {
        spare_with(arena, "a", READY), spare_with(arena, "b", READY ", " OLD_PODS),
        spare_with(arena, "c", ""), spare_with(arena, "d", OLD_PODS), NULL};

    for (size_t one = 0; best_first[one]; one++) {
        for (size_t other = 0; other < COUNT_OF(best_first); other++) {
            about(text_format(arena, "%zu against %zu", one, other));
            expect_number(claims_that_prefer(arena, best_first[one], best_first[other]),
                          one < other ? CLAIMS : 0);
        }
    }
}

TEST(claims_spread_over_equal_spares)
{
    json_object *one = spare_with(arena, "a", READY), *other = spare_with(arena, "b", READY);
    int count = claims_that_prefer(arena, one, other);

    expect(count > CLAIMS / 4 && count < CLAIMS * 3 / 4);
    expect_number(claims_that_prefer(arena, other, one), CLAIMS - count);
}

TEST(a_fresh_instance_beats_a_failed_spare)
{
    expect_number(
        claims_that_prefer(arena, tree("{metadata: {uid: a}, status: {phase: Failed}}"), NULL), 0);
}

TEST(a_tenants_own_bucket_rules_out_every_spare)
{
    expect(spare_choice_is_open(tree("{spec: {s3: {enabled: true}}}")));
    expect(!spare_choice_is_open(tree("{spec: {s3: {credentialsSecret: s}}}")));
}

TEST(no_tenant_gets_a_spare_that_shares_a_login)
{
    json_object *spare = spare_with(arena, "a", READY ", {type: LoginShared, status: 'True'}");

    expect_number(claims_that_prefer(arena, spare, NULL), 0);
}
