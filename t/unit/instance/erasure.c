/* What is erased in buckets. */
#include "t/unit/harness.h"

#include "lib/model/instance/parts/erasure.h"

#define OWNS "status: {objectPrefix: a/files/, desiredBackups: {bucket: b, repository: a/files-1}}"
#define EVERYTHING "metadata: {annotations: {k8s.bnerd.com/erase-everything: 'true'}}"
#define BOTH "{s3: {deleteOnCleanup: true}, backups: {data: {deleteOnCleanup: true}}}"

TEST(only_what_is_asked_for_and_known_to_be_its_own)
{
    static const struct {
        const char *instance, *effective, *prefix, *repository;
    } rows[] = {
        {"{" OWNS "}", "{}", NULL, NULL},
        {"{" OWNS "}", "{s3: {deleteOnCleanup: true}}", "a/files/", NULL},
        {"{" OWNS "}", "{backups: {data: {deleteOnCleanup: true}}}", NULL, "a/files-1"},
        {"{" OWNS "}", BOTH, "a/files/", "a/files-1"},
        {"{" OWNS ", " EVERYTHING "}", "{}", "a/files/", "a/files-1"},
        {"{" EVERYTHING "}", BOTH, NULL, NULL},
        {"{status: {desiredSource: {bucket: b, repository: a/source-1}}}", BOTH, NULL, NULL},
    };

    array_each (row, rows) {
        struct erasure_wishes wishes = erasure_decide(tree(row->instance), tree(row->effective));
        about(text_format(arena, "%s %s", row->instance, row->effective));
        expect_text(wishes.prefix, row->prefix);
        expect_text(json_text(wishes.backups, "repository"), row->repository);
    }
}
