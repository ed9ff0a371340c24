/* Which requests an instance serves. */
#include "t/unit/harness.h"

#include "lib/model/backup/backup_request.h"

#define REQUEST \
    "{metadata: {namespace: bakery, uid: u}, status: {phase: Pending, instanceRef: {uid: i}}}"

TEST(only_a_pending_one_of_its_own_tenant)
{
    static const struct {
        const char *request;
        bool waits;
    } rows[] = {
        {"{}", true},
        {"{metadata: {namespace: own}}", true},
        {"{metadata: {namespace: earlier-tenant}}", false},
        {"{metadata: {uid: served}}", false},
        {"{status: {phase: Running}}", false},
        {"{status: {phase: Succeeded}}", false},
        {"{status: {instanceRef: {uid: namesake}}}", false},
    };
    json_object *instance = tree(
        "{metadata: {namespace: own, uid: i, annotations: {k8s.bnerd.com/claim: bakery/files}}}");
    struct record record = {.request.uid = "served"};

    array_each (row, rows) {
        about(row->request);
        expect_number(backup_request_waits_for(tree_over(REQUEST, row->request), instance, &record),
                      row->waits);
    }
}

TEST(one_that_comes_back_with_a_restored_cluster_does_not_run)
{
    json_object *request = tree(REQUEST);

    expect(backup_request_check_is_new(request, error));
    object_set_annotation(request, ANNOTATION_SEEN_AS, "u");
    expect(backup_request_check_is_new(request, error));
    object_set_annotation(request, ANNOTATION_SEEN_AS, "earlier");
    expect_text(outcome(backup_request_check_is_new(request, error), error), "Interrupted");
}
