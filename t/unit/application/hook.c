/* Which hooks go after a revision that did not succeed. */
#include "t/unit/harness.h"

#include "lib/model/application/hook.h"

TEST(a_hook_is_in_the_way_if_helm_would_make_it_again_or_should_have_deleted_it)
{
    static const struct {
        const char *edit, *state;
        bool in_the_way;
    } rows[] = {
        {"{}", "failed", false},
        {"{}", "pending-install", true},
        {"{delete_policies: null}", "pending-install", false},
        {"{delete_policies: [hook-failed, before-hook-creation]}", "pending-install", false},
        {"{last_run: {phase: ''}}", "pending-install", false},
        {"{last_run: {phase: Running}}", "failed", true},
        {"{delete_policies: [hook-succeeded]}", "failed", true},
        {"{events: [pre-install, post-upgrade]}", "failed", true},
        {"{events: [pre-delete]}", "pending-upgrade", false},
        {"{events: [pre-delete]}", "uninstalling", true},
    };
    const char *usual =
        "{events: [pre-install], delete_policies: [hook-failed], last_run: {phase: Succeeded}}";

    array_each (row, rows) {
        about(text_format(arena, "%s after %s", row->edit, row->state));
        expect(hook_is_in_the_way(tree_over(usual, row->edit), row->state) == row->in_the_way);
    }
}

TEST(neither_a_volume_nor_what_is_no_hook_is_disposable)
{
    const char *hook = "{kind: Job, metadata: {annotations: {helm.sh/hook: pre-install}}}";

    expect(hook_is_disposable(tree(hook)));
    expect(!hook_is_disposable(tree_over(hook, "{kind: PersistentVolumeClaim}")));
    expect(!hook_is_disposable(tree_over(hook, "{metadata: null}")));
    expect(!hook_is_disposable(NULL));
}
