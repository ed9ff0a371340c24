/* Which layers may name a login, and who may go on with one that is shared. */
#include "t/unit/harness.h"

#include "lib/model/instance/login_sharing.h"
#include "lib/model/instance/spec.h"
#include "t/unit/records.h"

#define S3 "{s3: {credentialsSecret: all}}"
#define REDIS "{redis: {credentialsSecret: all}}"
#define STOCK "{s3: {credentialsSelector: {matchLabels: {stock: a}}}}"
#define VALUES(yaml) "{helm: {values: " yaml "}}"
#define CONFIG "{namespace: op}"
#define TRUSTING "{namespace: op, nextcloud: {tenants: {allow: [sharedLogins]}}}"

static struct login_layers layers_of(struct arena *arena, const char *profile, const char *template,
                                     const char *claim)
{
    json_object *spec = spec_merge(arena, tree(template), tree(claim));
    json_object *object = json_build(arena, "{spec: {defaults: %p}}", tree(profile));

    return (struct login_layers){spec_lay_out(arena, spec, object), spec, tree(template),
                                 tree(claim)};
}

TEST(no_pool_or_profile_hands_out_one_key_or_one_redis)
{
    static const struct {
        const char *profile, *template, *claim, *mention; /* NULL if it passes */
    } rows[] = {
        {"{}", "{redis: {enabled: true}}", "{}"},
        {"{}", S3, "{}", "s3.credentialsSecret in the pool's template"},
        {S3, "{}", "{}", "s3.credentialsSecret in the profile \"production\""},
        {"{}", REDIS, "{}", "one Redis"},
        {"{}", VALUES("{persistence: {hostPath: /srv}}"), "{}", "one volume"},
        {VALUES("{persistence: {existingClaim: all}}"), "{}", "{}", "one volume"},
        {"{}", "{}", VALUES("{persistence: {existingClaim: mine}}")},
        {REDIS, NULL, "{}", "one Redis"},
        {"{}", S3, S3},
        {S3, "{}", "{s3: {credentialsSecret: mine}}"},
        {S3, STOCK, "{}"},
        {STOCK, S3, "{}", "one S3 key"},
        {S3, "{}", "{s3: {enabled: false}}"},
        {"{s3: {enabled: false, credentialsSecret: all}}", "{}", "{s3: {enabled: true}}",
         "one S3 key"},
        {"{mail: {credentialsSecret: all}}", "{}", "{}"},
        {VALUES("{nextcloud: {objectStore: {s3: {enabled: true, accessKey: a}}}}"), "{}", "{}",
         "objectStore.s3.accessKey"},
        {VALUES("{nextcloud: {objectStore: {s3: {enabled: true, accessKey: ''}}}}"), "{}",
         VALUES("{nextcloud: {objectStore: {s3: {existingSecret: mine}}}}")},
        {"{}", VALUES("{externalRedis: {enabled: true, host: r}}"), "{}", "externalRedis.host"},
        {"{}", VALUES("{externalRedis: {enabled: false, host: r}}"), "{}"},
        {"{}", VALUES("{nextcloud: {extraEnv: [{name: REDIS_HOST, value: r}]}}"), "{}", "extraEnv"},
        {"{}", VALUES("{nextcloud: {extraEnv: [{name: TZ, value: UTC}]}}"), "{}"},
        {"{settings: {system: {redis: {host: r}}}}", "{}", "{}", "settings.system.redis"},
        {"{}", "{settings: {system: {redis: {host: r}}}}",
         "{settings: {system: {redis: {timeout: 2}}}}", "one Redis"},
        {"{settings: {system: {redis.cluster: {seeds: [r]}}}}", "{}", "{}", "one Redis"},
        {"{}", VALUES("{nextcloud: {extraEnv: [{name: OBJECTSTORE_S3_KEY_FILE, value: f}]}}"), "{}",
         "one S3 key"},
    };

    array_each (row, rows) {
        struct login_layers layers = layers_of(arena, row->profile, row->template, row->claim);
        about(text_format(arena, "%s, %s, %s", row->profile, text_or(row->template, "-"),
                          row->claim));
        expect_text(outcome(login_sharing_check_new(&layers, tree(CONFIG), error), error),
                    row->mention ? "LoginShared" : "ok");
        if (row->mention)
            expect_mention(error->text, row->mention);
        expect(login_sharing_check_new(&layers, tree(TRUSTING), error));
    }
}

TEST(a_layer_that_names_a_secret_or_a_stock_replaces_the_one_below)
{
    static const struct {
        const char *lower, *upper, *expected;
    } rows[] = {
        {S3, STOCK, "{credentialsSelector: {matchLabels: {stock: a}}, enabled: true}"},
        {STOCK, S3, "{credentialsSecret: all, enabled: true}"},
        {STOCK, "{s3: {credentialsSelector: {matchLabels: {other: b}}}}",
         "{credentialsSelector: {matchLabels: {other: b}}, enabled: true}"},
        {STOCK, "{s3: {deleteOnCleanup: true}}",
         "{credentialsSelector: {matchLabels: {stock: a}}, deleteOnCleanup: true, enabled: true}"},
    };

    array_each (row, rows)
        expect_json(json_at(layers_of(arena, row->lower, row->upper, "{}").effective, "s3"),
                    row->expected);
}

TEST(only_a_release_that_has_the_login_keeps_it)
{
    static const struct {
        const char *name, *template, *inputs, *labels, *config;
        bool has_own_key;
        const char *expected;
    } rows[] = {
        {"its release has it", S3, "{Secret op/all: '1'}", "{}", CONFIG, false, "notice"},
        {"it has been retained", S3, "{Secret ns/nc-copy-s3: '1'}", "{}", CONFIG, false, "notice"},
        {"it is retained now", S3, "{Secret bakery/all: '1'}", "{assigned: retained}", CONFIG,
         false, "notice"},
        {"it had its tenant's", S3, "{Secret bakery/all: '1'}", "{}", CONFIG, false, "LoginShared"},
        {"it had none", REDIS, "{}", "{}", CONFIG, false, "LoginShared"},
        {"it has another by now", S3, "{}", "{}", CONFIG, true, "ok"},
        {"that is no Redis", REDIS, "{}", "{}", CONFIG, true, "LoginShared"},
        {"they trust each other", S3, "{}", "{}", TRUSTING, false, "ok"},
    };

    array_each (row, rows) {
        struct record record = record_with(
            arena, text_format(arena, "{released: {digest: d, own: o, inputs: %s}}", row->inputs));
        struct login_sharing_facts facts = {
            layers_of(arena, "{}", row->template, "{}"),
            tree(text_format(arena, "{metadata: {namespace: ns, name: nc, labels: %s}}",
                             row->labels)),
            tree(row->config), &record, row->has_own_key};
        const char *notice;
        about(row->name);
        const char *result = outcome(login_sharing_check(arena, &facts, &notice, error), error);
        expect_text(notice ? "notice" : result, row->expected);
    }
}

TEST(a_running_tenant_gets_no_shared_redis_through_values)
{
    struct record record = record_with(arena, "{released: {digest: d, own: o}}");
    struct login_sharing_facts facts = {
        layers_of(arena, VALUES("{externalRedis: {enabled: true, host: r}}"), "{}", "{}"),
        tree("{metadata: {namespace: ns, name: nc}}"), tree(CONFIG), &record};
    const char *notice;

    about("an earlier operator's, and then as it is noted");
    for (int run = 0; run < 2; run++) {
        expect(login_sharing_check(arena, &facts, &notice, error) && notice);
        record.shared_logins = login_sharing_note(arena, &facts.layers);
    }
    about("noted without it");
    record.shared_logins = tree("{}");
    expect_text(outcome(login_sharing_check(arena, &facts, &notice, error), error), "LoginShared");
}
