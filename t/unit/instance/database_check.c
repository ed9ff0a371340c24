/* Only a clear answer from its own pod says that a database is empty. */
#include "t/unit/harness.h"

#include "lib/model/api/kind.h"
#include "lib/model/instance/parts/database_check.h"

#define POD(job, message)                                                          \
    "{metadata: {labels: {batch.kubernetes.io/controller-uid: " job "}}, status: " \
    "{containerStatuses: [{name: check, state: {terminated: {message: '" message "'}}}]}}"

TEST(findings)
{
    static const char failed[] = "{status: {conditions: [{type: Failed, status: 'True'}]}}";
    static const struct {
        const char *job, *pod;
        enum database_finding finding;
        const char *cause;
    } rows[] = {
        {"{}", NULL, DATABASE_PENDING},
        {"{}", POD("earlier", "{\"tables\": 0}"), DATABASE_PENDING},
        {"{}", POD("j", "{\"tables\": 0}"), DATABASE_EMPTY},
        {"{}", POD("j", "{\"tables\": 3}"), DATABASE_NOT_EMPTY},
        {"{}", POD("j", "{\"error\": \"refused\"}"), DATABASE_UNREACHABLE, "refused"},
        {"{}", POD("j", "php: not found"), DATABASE_UNREACHABLE, "php: not found"},
        {failed, NULL, DATABASE_UNREACHABLE, "its pod gave no answer"},
    };

    array_each (row, rows) {
        json_object *job =
            kind_compact(arena, KIND_JOB, tree_over("{metadata: {uid: j}}", row->job));
        const char *cause = NULL;
        about(text_format(arena, "row %td", row - rows));
        expect_number(
            database_check_finding(arena, job, json_build(arena, "[%p]", tree(row->pod)), &cause),
            row->finding);
        if (row->cause)
            expect_text(cause, row->cause);
    }
}

TEST(it_runs_where_and_as_nextcloud_would)
{
    json_object *job = database_check_job(arena, tree("{metadata: {name: nc}}"), "mysql",
                                          tree("{image: {repository: library/nextcloud, tag: '33', "
                                               "pullSecrets: [pull]}, nodeSelector: {a: b},"
                                               " podLabels: {k8s.bnerd.com/instance: nc}}"));
    json_object *pod = json_at(job, "spec.template");
    json_object *container = json_element(json_at(pod, "spec.containers"), 0);
    const char *script = json_text(json_element(json_at(container, "command"), 2), "");

    expect_fields(pod, "{metadata: {labels: {k8s.bnerd.com/instance: nc, "
                       "app.kubernetes.io/component: database-check}},"
                       " spec: {nodeSelector: {a: b}, imagePullSecrets: [{name: pull}]}}");
    expect_text(json_text(container, "image"), "docker.io/library/nextcloud:33");
    expect_no_mention(script, "$(");
    expect_no_mention(script, "$$");
}
