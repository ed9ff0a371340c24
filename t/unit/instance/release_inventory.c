/* What a release consists of, and what of that is brought back. */
#include "t/unit/harness.h"

#include "lib/model/api/link.h"
#include "lib/model/instance/release_inventory.h"

#define OBJECT(version, kind, name) \
    "{apiVersion: " version ", kind: " kind ", metadata: {name: " name "}}"
#define DOCUMENT(version, kind, name) "---\n" OBJECT(version, kind, name) "\n"

TEST(it_lists_all_but_the_instances_deployment)
{
    const char *manifest = DOCUMENT("v1", "Service", "a") DOCUMENT("apps/v1", "Deployment", "a")
        DOCUMENT("apps/v1", "Deployment", "a-metrics") "---\n{apiVersion: v1, kind: List, items: "
                                                       "[" OBJECT("v1", "PersistentVolumeClaim",
                                                                  "a") "]}\n";
    json_object *inventory = release_inventory_of(arena, "a", manifest);

    expect_json(inventory, "[{kind: Service, name: a}, {kind: Deployment, name: a-metrics},"
                           " {kind: PersistentVolumeClaim, name: a}]");
    expect(release_inventory_is_volume(json_element(inventory, 2)));
    expect(!release_inventory_is_volume(json_element(inventory, 0)));
    expect(release_inventory_find(inventory, tree("{kind: PersistentVolumeClaim, name: a}")) ==
           json_element(inventory, 2));
    expect(!release_inventory_find(inventory, tree("{kind: Service, name: a-metrics}")));
    expect_json(release_inventory_of(arena, "a", NULL), "[]");
}

TEST(neither_a_volume_nor_a_job_is_made_again)
{
    static const struct {
        const char *name;
        enum kind kind;
    } rows[] = {
        {"Service", KIND_RELEASED_SERVICE},
        {"CronJob", KIND_RELEASED_CRON_JOB},
        {"Secret", KIND_RELEASED_SECRET},
        {"PersistentVolumeClaim", KIND_COUNT},
        {"Job", KIND_COUNT},
        {"StatefulSet", KIND_COUNT},
        {"Unheard", KIND_COUNT},
    };

    array_each (row, rows) {
        about(row->name);
        expect_number(release_inventory_kind(json_build(arena, "{kind: %s}", row->name)),
                      row->kind);
    }
}

TEST(the_cache_keeps_only_whose_an_object_is)
{
    json_object *compact = kind_compact(
        arena, KIND_RELEASED_SECRET,
        tree("{metadata: {namespace: n, name: s, uid: u, labels: {k8s.bnerd.com/release: a, b: c}},"
             " data: {password: secret}}"));

    expect_json(compact, "{metadata: {namespace: n, labels: {k8s.bnerd.com/release: a}}}");
    expect_json(link_targets(arena, KIND_RELEASED_SECRET, compact, LINK_RELEASED_FOR), "[n/a]");
}
