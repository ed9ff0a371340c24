/* Whose turn a job uses up. */
#include "t/unit/harness.h"

#include "supervisor/cache.h"
#include "supervisor/task_owner.h"

#define OF_POOL(assigned) "labels: {k8s.bnerd.com/pool: p, assigned: '" assigned "'}"
#define AIMED_AT_BOUND "{status: {instanceRef: {namespace: n, name: bound}}}"

TEST(work_counts_against_the_tenants_namespace)
{
    static const struct {
        enum job_kind job;
        const char *key, *object, *owner;
    } rows[] = {
        {JOB_CLAIM, "t/c", "{metadata: {namespace: t, name: c}}", "t"},
        {JOB_CONFIGURE, "n/bound",
         "{metadata: {" OF_POOL("true") ", annotations: {k8s.bnerd.com/claim: t/c}}}", "t"},
        {JOB_COMMAND, "n/by-the-host", AIMED_AT_BOUND, "t"},
        {JOB_BACKUP_REQUEST, "t/backup", AIMED_AT_BOUND, "t"},
        {JOB_COMMAND, "t/new", "{}", "t"},
        {JOB_RELEASE, "m/spare", "{metadata: {" OF_POOL("false") "}}", "/p"},
        {JOB_POOL, "p", "{}", "/p"},
        {JOB_INSTANCE, "own/cloud", "{}", "own"},
        {JOB_APPLICATION, "apps/web", "{}", "apps"},
        {JOB_INSTANCE, "gone/cloud", NULL, "gone"},
    };
    struct cache *cache = cache_new();

    array_each (row, rows) {
        about(row->key);
        cache_replace(arena, cache, job_kinds[row->job].subject, row->key, tree(row->object));
        expect_text(task_owner(arena, cache, row->job, row->key), row->owner);
    }
    cache_free(cache);
}
