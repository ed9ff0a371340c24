/* Who may take which Secret of a stock, and how many are left. */
#include "t/unit/harness.h"

#include "lib/kube/selector.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/login_stock.h"
#include "lib/model/instance/parts/part.h"

#define INSTANCE "{metadata: {namespace: ns, name: nc}}"
#define EFFECTIVE "{s3: {enabled: true, credentialsSelector: {matchLabels: {stock: a}}}}"
#define KEYS "{bucket: b, accessKey: k, secretKey: s}"
#define OF(holder) "metadata: {annotations: {k8s.bnerd.com/instance: " holder "}}"
#define MINE "{" OF("ns/nc") "}"
#define THEIRS "{" OF("ns/other") "}"
#define USED "{" OF("ns/nc") ", data: {hadTenant: 'true'}}"
#define RETIRED "{metadata: {}, data: {hadTenant: 'true'}}"
#define MARKED(holder) \
    "{labels: {k8s.bnerd.com/taken-by: x}, annotations: {k8s.bnerd.com/instance: " holder "}}"
#define BOUND(key) "{annotations: {k8s.bnerd.com/bind-to: " key "}}"

static json_object *secret_of(struct arena *arena, const char *name, const char *metadata,
                              const char *keys)
{
    json_object *made =
        part_new_secret(arena, tree(INSTANCE), "any", tree_over(KEYS, text_or(keys, "{}")));

    return json_build(
        arena, "{metadata: %p, data: %p}",
        json_merge(arena, tree(metadata), json_build(arena, "{namespace: 'op', name: %s}", name)),
        json_at(made, "data"));
}

TEST(who_may_take_a_secret)
{
    static const struct {
        const char *name, *expected;
        const char *metadata, *keys, *lock, *key_lock, *copies, *noted;
        bool is_named;
    } rows[] = {
        {"free", "ok"},
        {"locked by a run that was cut off", "ok", .lock = MINE, .key_lock = MINE},
        {"its own", "ok", MARKED("ns/nc"), .lock = USED, .copies = "[{key: ns/nc-copy-s3}]",
         .noted = "one"},
        {"another's", "NameInUse", .lock = THEIRS},
        {"made again after its tenant has gone", "NameInUse", .lock = RETIRED, .noted = "one"},
        {"a namesake's", "NameInUse", .lock = USED},
        {"another's, with the locks lost", "NameInUse", MARKED("ns/other"), .noted = "one"},
        {"its own, with the locks lost", "ok", MARKED("ns/nc"), .noted = "one"},
        {"a namesake's, with the locks lost", "NameInUse", MARKED("ns/nc")},
        {"another's, with locks and marks lost", "LoginShared",
         .copies = "[{key: ns/other-copy-s3}]"},
        {"bound to it", "ok", BOUND("ns/nc")},
        {"bound to another", "NameInUse", BOUND("other/nc")},
        {"bound to it after a tenant", "NameInUse", BOUND("ns/nc"), .lock = RETIRED},
        {"being deleted", "NameInUse", "{deletionTimestamp: now}"},
        {"another's key", "LoginShared", .key_lock = THEIRS},
        {"a former tenant's key", "LoginShared", .key_lock = "{metadata: {}}"},
        {"a profile's", "LoginShared", .is_named = true},
        {"the backups'", "LoginShared", .keys = "{password: p}"},
        {"incomplete", "SecretKeyMissing", .keys = "{secretKey: ''}"},
        {"with a bad prefix", "SecretInvalid", .keys = "{prefix: ../a}"},
    };
    const struct login_stock stock = {"s3", tree(EFFECTIVE)};

    array_each (row, rows) {
        struct stock_secret item = {secret_of(arena, "one", row->metadata, row->keys),
                                    tree(row->lock),
                                    {"k", tree(row->key_lock), tree(row->copies)},
                                    row->is_named};
        about(row->name);
        expect_text(outcome(login_stock_check(&stock, &item,
                                              (struct taker){tree(INSTANCE), row->noted}, error),
                            error),
                    row->expected);
    }
}

TEST(a_bound_secret_comes_first_and_then_one_that_it_has_begun_to_take)
{
    struct stock_secret secrets[] = {
        {secret_of(arena, "taken", NULL, NULL), tree(THEIRS)},
        {secret_of(arena, "free", NULL, NULL)},
        {secret_of(arena, "key-locked", NULL, NULL), NULL, {"k", tree(MINE)}},
        {secret_of(arena, "locked", NULL, NULL), tree(MINE)},
        {secret_of(arena, "bound", BOUND("ns/nc"), NULL)},
    };
    struct login_stock stock = {"s3", tree(EFFECTIVE), secrets, COUNT_OF(secrets)};
    struct taker taker = {tree(INSTANCE)};

    for (; stock.count > 1; stock.count--)
        expect(login_stock_choose(&stock, taker, error) == &secrets[stock.count - 1]);
    expect_text(outcome(login_stock_choose(&stock, taker, error), error), "StockEmpty");
    expect_mention(error->text, "stock=a");
}

TEST(a_key_counts_once_and_what_is_spoken_for_is_no_flaw)
{
    struct stock_secret secrets[] = {
        {secret_of(arena, "first", NULL, NULL), NULL, {"a"}},
        {secret_of(arena, "taken", NULL, NULL), tree(THEIRS), {"b"}},
        {secret_of(arena, "bound", BOUND("ns/nc"), NULL), NULL, {"c"}},
        {secret_of(arena, "twin", NULL, NULL), NULL, {"a"}},
        {secret_of(arena, "broken", NULL, "{bucket: ''}"), NULL, {"d"}},
        {secret_of(arena, "second", NULL, NULL), NULL, {"d"}},
    };
    struct login_supply supply =
        login_stock_count(&(struct login_stock){"s3", tree(EFFECTIVE), secrets, COUNT_OF(secrets)});

    expect_number(supply.free, 2);
    expect_number(supply.unusable, 2);
    expect_mention(supply.flaw.text, "op/twin has the accessKey of another");
}

TEST(only_the_copy_of_an_s3_secret_tells_its_key)
{
    json_object *copy = part_new_secret(arena, tree(INSTANCE), PART_COPY("s3"), tree(KEYS));
    json_object *other = part_new_secret(arena, tree(INSTANCE), PART_BACKUP, tree(KEYS));

    expect_text(json_text(kind_compact(arena, KIND_SECRET, copy), "keyDigest"),
                kind_digest_s3_key(arena, "k\n"));
    expect_fields(kind_compact(arena, KIND_SECRET, other), "{keyDigest: null, data: null}");
    expect_fields(kind_compact(arena, KIND_UNTAKEN_SECRET, copy), "{keyDigest: null, data: null}");
}

TEST(a_selector_is_printed_as_kubectl_takes_it)
{
    expect_text(selector_print(
                    arena, tree("{matchLabels: {a/b: c, d: ''}, matchExpressions: ["
                                " {key: e, operator: In, values: [f, g]},"
                                " {key: h, operator: NotIn, values: [i]},"
                                " {key: j, operator: Exists}, {key: k, operator: DoesNotExist}]}")),
                "a/b=c,d=,e in (f,g),h notin (i),j,!k");
}

TEST(a_spare_with_another_uid_proves_nothing)
{
    json_object *instance = tree("{metadata: {uid: now}}");
    struct record record = {.object = tree("{}"),
                            .logins = tree("{s3: {spare: now}, mail: {spare: then}}")};

    expect(!login_stock_is_restored(json_at(record.logins, "s3"), instance));
    expect(login_stock_is_restored(json_at(record.logins, "mail"), instance));
    expect(!login_stock_is_restored(tree("{secret: a-tenants}"), instance));
    expect(!login_stock_is_untouched(&record, instance));
    json_put(record.logins, "mail", NULL);
    expect(login_stock_is_untouched(&record, instance));
    expect(!login_stock_is_untouched(&(struct record){0}, instance));
}
