/* Whom kubectl nextcloud erase means, which places it lists, and what its receipt says. */
#include "t/unit/harness.h"

#include "contrib/kubectl-nextcloud/erase/inventory.h"
#include "contrib/kubectl-nextcloud/erase/receipt.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/placement.h"
#include "t/unit/records.h"

#define META(namespace, name) "namespace: " namespace ", name: " name ", uid: u-" name
#define CLAIM(name) "{metadata: {" META("a", name) "}}"
#define DIRECT(name) "{metadata: {" META("a", name) "}}"
#define SERVING(name, assigned, claim, more)                               \
    "{metadata: {" META("n", name) ", labels: {assigned: '" assigned "'}," \
                                   " annotations: {k8s.bnerd.com/claim: " claim more "}}}"
#define BOUND(name, claim) SERVING(name, "true", claim, "")
#define RETAINED(name, claim) SERVING(name, "retained", claim, "")
#define VOLUME(name, phase, claim)                                                       \
    "{metadata: {name: " #name ", uid: u-" #name                                         \
    ", annotations: {pv.kubernetes.io/provisioned-by: p}}, status: {phase: " #phase "}," \
    " spec: {claimRef: {" claim "}}}"
#define ID "-0123456789ab"

/* "KIND NAME STATE" for each. */
static const char *digest_of(struct arena *arena, json_object *places)
{
    json_object *lines = json_build(arena, "[]");

    json_each (place, places)
        json_append(
            lines,
            json_string(arena, text_format(arena, "%s %s %s", json_text(place, "kind"),
                                           json_text(place, "name"), json_text(place, "state"))));
    return json_join(arena, lines, "; ");
}

static const char *choose(struct arena *arena, const struct tenant_facts *facts,
                          struct error *error)
{
    struct tenant tenant;

    if (!tenant_choose(arena, facts, &tenant, error))
        return error->text;
    const char *chosen = tenant.claim ? "claim" : "no claim";
    json_each (instance, tenant.instances)
        chosen = text_format(arena, "%s, %s%s", chosen, object_uid(instance) ? "" : "remains of ",
                             object_key(arena, instance));
    return text_format(arena, "%s.", chosen);
}

TEST(a_name_means_a_claim_with_all_that_served_it_or_one_instance)
{
    static const struct {
        const char *given, *claims, *instances, *earlier, *expected;
    } rows[] = {
        {"files", "[" CLAIM("files") "," CLAIM("files2") "]",
         "[" BOUND("x", "a/files") "," RETAINED("y", "a/files") "," BOUND(
             "z", "a/files2") "," BOUND("w", "b/files") "]",
         NULL, "claim, n/x, n/y."},
        {"files",
         "[{metadata: {" META("a", "files") ", annotations: {k8s.bnerd.com/instance: n/z}}}]",
         "[" BOUND("z", "b/other") "]", NULL, "claim."},
        {"files", "[]", "[" RETAINED("y", "a/files") "]", NULL, "no claim, n/y."},
        {"files", "[" CLAIM("files") "]", "[" DIRECT("files") "]", NULL, "claim."},
        {"nci/files", "[" CLAIM("files") "]", "[" DIRECT("files") "]", NULL, "no claim, a/files."},
        {"files", "[]", "[" DIRECT("files") "," RETAINED("y", "a/files") "]", NULL,
         "no claim, a/files."},
        {"files", "[]", "[]", NULL, "no claim, remains of a/files."},
        {"nc/files", "[]", "[" DIRECT("files") "]", NULL, "no claim."},
        {"nc/files", "[]", "[]", "[n/x]", "no claim, remains of n/x."},
        {"files", "[]", "[" BOUND("x", "b/new") "]", "[n/x]", "which now is b/new's"},
        {"files", "[]",
         "[" SERVING("y", "retained", "a/files", ", k8s.bnerd.com/bind-to: b/new") "]", NULL,
         "is on offer to b/new"},
    };
    static const struct example by_instance[] = {
        {"[" BOUND("x", "a/files") "]", "erase nc/files -n a instead"},
        {"[" RETAINED("x", "a/files") "," BOUND("y", "a/files") "]", "no claim, n/x."},
        {"[{metadata: {" META("n", "x") ", labels: {assigned: 'false'}}}]", "is a spare"},
    };

    array_each (row, rows) {
        struct tenant_facts facts = {row->given, "a", tree(row->claims), tree(row->instances),
                                     tree(row->earlier)};
        about(row->instances);
        expect_mention(choose(arena, &facts, error), row->expected);
    }
    array_each (row, by_instance) {
        struct tenant_facts facts = {"x", "n", NULL, tree(row->given)};
        about(row->given);
        expect_mention(choose(arena, &facts, error), row->expected);
    }
}

TEST(only_repositories_of_just_this_name_go_and_none_that_a_namesake_may_have)
{
    static const struct example rows[] = {
        {"[]",
         "Backups s3://b/a/files" ID "/ pending; Backups s3://b/a/files-aaaaaaaaaaaa/ pending"},
        {"[" DIRECT("files2") "]",
         "Backups s3://b/a/files" ID "/ pending; Backups s3://b/a/files-aaaaaaaaaaaa/ pending"},
        {"[" DIRECT("files") "]",
         "Backups s3://b/a/files" ID "/ pending; Backups s3://b/a/files-aaaaaaaaaaaa/ kept"},
        {"[{metadata: {" META(
             "n", "z") "}, status: {desiredBackups: {repository: a/files-aaaaaaaaaaaa}}}]",
         "Backups s3://b/a/files" ID "/ pending; Backups s3://b/a/files-aaaaaaaaaaaa/ kept"},
    };
    json_object *paths = tree("[a/files" ID ", a/files-aaaaaaaaaaaa, a/files2" ID ", a/files-2" ID
                              ", a/files" ID ID ", a/files, a/file" ID ", ba/files" ID "]");

    array_each (row, rows) {
        struct tenant tenant = {{"a", "files"},
                                NULL,
                                tree("[{status: {desiredBackups: {repository: a/files" ID "}}}]"),
                                tree(row->given)};
        json_object *places = json_build(arena, "[]");
        inventory_of_backups(arena, &tenant, tree("{bucket: b}"), paths, places);
        about(row->given);
        expect_text(digest_of(arena, places), row->expected);
    }
}

static const char *list(struct arena *arena, const struct surroundings *around)
{
    json_object *places = json_build(arena, "[]");

    inventory_of_instance(arena, around, places, json_build(arena, "[]"));
    return digest_of(arena, places);
}

TEST(a_volume_is_the_tenants_by_its_claim_or_by_name_once_released)
{
    static const struct example rows[] = {
        {VOLUME(v, Bound, META("n", "x-nextcloud")), "; PersistentVolume v pending"},
        {VOLUME(v, Released, "namespace: n, name: x-postgresql, uid: old"),
         "; PersistentVolume v pending"},
        {VOLUME(v, Bound, "namespace: n, name: x-postgresql, uid: anothers"), ""},
        {VOLUME(v, Available, "namespace: n, name: x-postgresql"), ""},
        {VOLUME(v, Released, META("m", "x-nextcloud")), ""},
        {VOLUME(v, Released, META("n", "x2-nextcloud")), ""},
        {"{metadata: {name: v}, spec: {claimRef: {" META("n", "x-nextcloud") "}}}",
         "; PersistentVolume v kept"},
    };

    array_each (row, rows) {
        struct surroundings around = {tree("{metadata: {namespace: n, name: x}}"),
                                      .volume_claims =
                                          tree("[{metadata: {" META("n", "x-nextcloud") "}}]"),
                                      .volumes = json_build(arena, "[%p]", tree(row->given))};
        about(row->given);
        expect_text(
            list(arena, &around),
            text_format(arena, "PersistentVolumeClaim n/x-nextcloud pending%s", row->expected));
    }
}

TEST(a_prefix_is_erased_only_if_it_is_known_to_be_the_instances)
{
    json_object *instance = tree(DIRECT("files"));
    json_object *login = part_new_secret(arena, instance, "copy-s3",
                                         tree("{bucket: o, accessKey: k, secretKey: s}"));
    struct surroundings around = {instance, .secrets = json_build(arena, "[%p]", login)};

    expect_mention(list(arena, &around), "Objects s3://o/a/files/ kept");
    json_set(instance, "status.objectPrefix", json_string(arena, "a/files/"));
    expect_mention(list(arena, &around), "Objects s3://o/a/files/ pending");
    /* The plain prefix may be that of the instance that it was recovered from. */
    json_set(instance, "status.objectPrefix", json_string(arena, "a/files_x1/"));
    expect_text(list(arena, &around), "NextcloudInstance a/files pending; Objects "
                                      "s3://o/a/files_x1/ pending; Secret a/files-copy-s3 pending");
}

TEST(what_is_not_ours_is_named_and_kept)
{
    json_object *instance = tree_over(
        BOUND("x", "a/files"), "{status: {dependencies: {secrets: [a/smtp, operator/mail]}}}");
    json_object *record =
        record_config_map(arena, "{placement: {" PLACE_DATABASE
                                 ": 'db:5432/files', spec.helm.values.persistence.hostPath: /srv},"
                                 " backups: {repository: a/files" ID ", listed: digest}}");
    json_put(record, "metadata", tree("{namespace: n, name: x-record}"));
    struct surroundings around = {
        instance,
        tree("{metadata: {name: n}}"),
        .secrets =
            json_build(arena, "[%p]",
                       part_new_secret(arena, instance, "copy-redis", tree("{address: 'r:6379'}"))),
        .config_maps = json_build(arena, "[%p]", record),
        .login = tree(
            "{metadata: {" META("a", "x-admin") ", annotations: {k8s.bnerd.com/claim: a/other}}}"),
        .snapshots = tree("[{metadata: {" META(
            "n", "s") "}, spec: {source: {persistentVolumeClaimName: x-nextcloud}}},"
                      " {metadata: {" META(
                          "n",
                          "t") "}, spec: {source: {persistentVolumeClaimName: y-nextcloud}}}]")};

    expect_text(list(arena, &around),
                "NextcloudInstance n/x pending; VolumeSnapshot n/s kept; Backups a/files" ID
                " unknown; "
                "Secret n/x-copy-redis pending; ConfigMap n/x-record pending; Secret a/smtp kept; "
                "Database db:5432/files kept; HostPath /srv kept; Redis r:6379 kept");
    around.searched = "a/files";
    expect_no_mention(list(arena, &around), "Backups");
}

TEST(commands_go_and_copies_stay)
{
    struct tenant tenant = {
        {"a", "files"},
        tree(CLAIM("files")),
        tree("[" BOUND("x", "a/files") "]"),
        tree("[{metadata: {" META(
            "a",
            "copy") "}, spec: {restoreFrom: {nextcloud: files}}},"
                    " {metadata: {" META(
                        "a",
                        "later") "}, spec: {restoreFrom: {repository: a/files" ID "}}},"
                                 " {metadata: {" META(
                                     "a",
                                     "second") "}, spec: {restoreFrom: {repository: a/files-2" ID
                                               "}}},"
                                               " {metadata: {" META(
                                                   "b", "far") "}, spec: {restoreFrom: {nextcloud: "
                                                               "files}}}]")};
    json_object *places = json_build(arena, "[]");

    inventory_of_tenant(
        arena, &tenant,
        tree("[{metadata: {" META(
            "n", "ran") "}, status: {instanceRef: {namespace: n, name: x}}},"
                        " {metadata: {" META(
                            "a", "waits") "}, spec: {target: {name: files}}},"
                                          " {metadata: {" META(
                                              "n",
                                              "elsewhere") "}, spec: {target: {name: files}}},"
                                                           " {metadata: {" META(
                                                               "a",
                                                               "anothers") "}, spec: {targetRef: "
                                                                           "{name: files2}}}]"),
        places);
    expect_text(digest_of(arena, places),
                "Nextcloud a/files pending; NextcloudCommand n/ran pending; "
                "NextcloudCommand a/waits pending; Copy a/copy kept; Copy a/later kept");
}

TEST(a_released_volume_of_an_unknown_tenant_is_only_pointed_out)
{
    struct tenant tenant = {.others = tree("[{metadata: {name: nc-old-oak-aaaaaa}}]")};
    json_object *places = json_build(arena, "[]");

    inventory_of_strays(
        arena, &tenant,
        tree("[" VOLUME(v, Released, META("n", "nc-red-fox-aaaaaa-nextcloud")) "," VOLUME(
            w, Released,
            META("n", "nc-old-oak-aaaaaa-nextcloud")) "," VOLUME(x, Released,
                                                                 META("n", "wiki-postgresql")) "]"),
        places);
    expect_text(digest_of(arena, places), "PersistentVolume v kept");
    expect_mention(json_text(json_element(places, 0), "why"), "erase nci/nc-red-fox-aaaaaa -n n");
}

TEST(a_receipt_has_no_keys_and_is_complete_only_if_nothing_of_ours_may_be_left)
{
    json_object *journal = tree("{tenant: a/files, places: []}"),
                *places = json_at(journal, "places");
    json_object *store =
        tree("{bucket: o, endpoint: 'https://s3/', keys: {data: {secretKey: MARK}}}");

    place_add(places, place_of_folder(arena, PLACE_OBJECTS, store, "a/files"));
    json_put(store, "endpoint", json_string(arena, "s3"));
    place_add(places, place_of_folder(arena, PLACE_OBJECTS, store, "a/files"));
    place_add(places, place_kept(arena, "Database", "db", "not ours"));
    expect_number(json_count(places), 2);
    expect_no_mention(json_print(arena, receipt_of(arena, journal, NULL)), "MARK");
    expect_fields(receipt_of(arena, journal, "now"), "{complete: false}");
    place_mark(json_element(places, 0), STATE_ERASED, NULL);
    expect_fields(receipt_of(arena, journal, "now"), "{complete: true}");
    place_add(places, place_unknown(arena, PLACE_VOLUME, "*", "no right"));
    expect_fields(receipt_of(arena, journal, "now"), "{complete: false}");
}

TEST(the_repository_of_a_recovery_stays_even_in_a_second_run)
{
    struct tenant tenant = {
        {"a", "files"}, NULL, tree("[{spec: {restoreFrom: {repository: a/files" ID "}}}]")};
    json_object *places = json_build(arena, "[]");

    inventory_of_backups(arena, &tenant, tree("{bucket: b}"), tree("[a/files" ID "]"), places);
    tenant.instances = NULL;
    inventory_of_backups(arena, &tenant, tree("{bucket: b}"), tree("[a/files" ID "]"), places);
    expect_text(digest_of(arena, places), "Backups s3://b/a/files" ID "/ kept");
}

TEST(a_list_in_a_tenants_namespace_reaches_nothing_outside_it)
{
    static const struct example rows[] = {
        {"{path: /api/v1/namespaces/a/secrets/s}", "within"},
        {"{folder: b/a/files/, store: {secret: a/keys}}", "within"},
        {"{path: /api/v1/namespaces/ab/secrets/s}"},
        {"{path: /api/v1/namespaces/a/../b/secrets/s}"},
        {"{path: /api/v1/namespaces/a}"},
        {"{path: /api/v1/persistentvolumes/v}"},
        {"{folder: b/other/files/, store: {secret: a/keys}}"},
        {"{folder: b/a/files/, store: {secret: operator/keys}}"},
    };

    array_each (row, rows) {
        about(row->given);
        expect(place_is_within(tree(row->given), "a") == (row->expected != NULL));
    }
}
