/* Keeping data where it is. */
#include "t/unit/harness.h"

#include "lib/model/instance/placement.h"
#include "lib/model/instance/spec.h"

static json_object *resolve(struct arena *arena, const char *spec, struct error *error)
{
    json_object *effective = spec_resolve(arena, tree_over("{version: 33}", spec), NULL, error);

    about(spec);
    expect(effective);
    return effective;
}

TEST(a_change_that_moves_data_is_refused)
{
    static const struct example rows[] = {
        {"{replicas: 0, persistence: {size: 50Gi}, redis: {enabled: true}}", "ok"},
        {"{persistence: {accessMode: ReadWriteOnce}}", "ok"},
        {"{profile: development}", "DataWouldMove"},
        {"{database: {credentialsSecret: db}}", "DataWouldMove"},
        {"{s3: {credentialsSecret: s3}}", "DataWouldMove"},
        {"{persistence: {enabled: false}, database: {type: sqlite}}", "DataWouldMove"},
        {"{persistence: {storageClass: fast}}", "DataWouldMove"},
        {"{persistence: {accessMode: ReadWriteMany}}", "DataWouldMove"},
        {"{helm: {values: {persistence: {existingClaim: other}}}}", "DataWouldMove"},
        {"{helm: {values: {nextcloud: {datadir: /other}}}}", "DataWouldMove"},
        {"{replicas: 2, redis: {enabled: true}}", "InvalidSpec"},
    };
    json_object *recorded = placement_decide(arena, resolve(arena, "{}", error), NULL, NULL, error);

    array_each (row, rows)
        expect_text(outcome(placement_decide(arena, resolve(arena, row->given, error), NULL,
                                             recorded, error),
                            error),
                    row->expected);
}

TEST(a_shared_volume_stays_shared)
{
    json_object *first = placement_decide(
        arena, resolve(arena, "{replicas: 2, redis: {enabled: true}}", error), NULL, NULL, error);

    expect_fields(placement_decide(arena, resolve(arena, "{}", error), NULL, first, error),
                  "{" PLACE_ACCESS_MODE ": ReadWriteMany}");
}

TEST(a_login_may_change_but_not_the_database)
{
    static const struct example rows[] = {
        {"{database: {user: new, password: new}}", "ok"},
        {"{database: {name: other}}", "DataWouldMove"},
        {"{database: {address: 'other:5432'}}", "DataWouldMove"},
        {"{s3: {bucket: other}}", "DataWouldMove"},
    };
    const char *before = "{database: {address: 'db:5432', name: nc, user: u}, s3: {bucket: b}}";
    json_object *spec =
        resolve(arena, "{database: {credentialsSecret: db}, s3: {credentialsSecret: s3}}", error);
    json_object *recorded = placement_decide(arena, spec, tree(before), NULL, error);

    array_each (row, rows) {
        about(row->given);
        expect_text(
            outcome(placement_decide(arena, spec, tree_over(before, row->given), recorded, error),
                    error),
            row->expected);
    }
}

TEST(a_place_is_corrected_until_something_may_have_been_written_there)
{
    static const char class[] = "{persistence: {storageClass: fast}}";
    static const char database[] = "{database: {credentialsSecret: db}}";
    static const char existing[] = "{helm: {values: {persistence: {existingClaim: mine}}}}";
    static const char bound[] = "{spec: {volumeName: pv}}", unbound[] = "{spec: {}}";
    static const struct {
        const char *before, *after, *volume_claim;
        bool never_had_pods, install_failed;
        const char *outcome;
    } rows[] = {
        {"{}", class, unbound, false, false, "ok"},
        {"{}", class, NULL, false, false, "ok"},
        {"{}", database, unbound, false, false, "ok"},
        {"{}", "{replicas: 2, redis: {enabled: true}}", unbound, false, false, "ok"},
        {"{}", database, bound, true, false, "ok"},
        {"{}", "{s3: {credentialsSecret: s3}}", bound, false, true, "ok"},
        {existing, "{}", NULL, true, false, "ok"},
        {"{}", database, bound, false, false, "DataWouldMove"},
        {"{}", class, bound, true, false, "DataWouldMove"},
        {"{}", class, bound, false, true, "DataWouldMove"},
        {class, "{}", bound, true, false, "DataWouldMove"},
        {"{}", existing, bound, true, false, "DataWouldMove"},
        {existing, database, NULL, false, false, "DataWouldMove"},
    };

    array_each (row, rows) {
        struct placement_facts facts = {
            placement_decide(arena, resolve(arena, row->before, error), NULL, NULL, error),
            tree(row->volume_claim), row->never_had_pods, row->install_failed};
        about(text_format(arena, "row %td", row - rows));
        expect_text(outcome(placement_correct(arena, resolve(arena, row->after, error), NULL,
                                              &facts, error),
                            error),
                    row->outcome);
    }
}
