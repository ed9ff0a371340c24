/* Which settings are set and deleted. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/model/instance/occ_steps/settings.h"

#define APP_CACHE "cache_app_config: null"
#define NO_HOST                                                                                \
    "trusted_domains: [localhost], overwrite.cli.url: 'http://localhost', overwriteprotocol: " \
    "null, " APP_CACHE

TEST(only_a_key_that_was_ours_is_deleted)
{
    static const struct {
        const char *name, *wanted, *before, *system, *apps, *afterwards;
        bool has_redis;
    } rows[] = {
        {"nothing", NULL, NULL, "", "{}", "{system: {}, apps: {}}"},
        {"new", "{system: {a: {b: 1}}, apps: {x: {k: v}}}", NULL, "a: {b: 1},", "{x: {k: v}}",
         "{system: {a: true}, apps: {x: {k: true}}}"},
        {"dropped", "{apps: {x: {k: v}}}",
         "{system: {a: true}, apps: {x: {l: true}, y: {m: true}}}", "a: null,",
         "{x: {k: v, l: null}, y: {m: null}}", "{system: {}, apps: {x: {k: true}}}"},
        {"deleted by the spec", "{system: {a: null}}", NULL, "a: null,", "{}",
         "{system: {a: true}, apps: {}}"},
        {"a Redis is only noted", NULL, NULL, "", "{}",
         "{system: {redis: true, memcache.distributed: true, memcache.locking: true}, apps: {}}",
         true},
        {"and deleted once it is gone", NULL, "{system: {redis: true}}", "redis: null,", "{}",
         "{system: {}, apps: {}}"},
    };

    array_each (row, rows) {
        struct settings_facts facts = {tree(row->wanted), tree(row->before), NULL, row->has_redis};
        struct settings_change change = settings_diff(arena, &facts);
        about(row->name);
        expect_json(change.system, text_format(arena, "{%s " NO_HOST "}", row->system));
        expect_json(change.apps, row->apps);
        expect_json(change.keys_afterwards, row->afterwards);
        expect(json_contains(change.keys_meanwhile, tree(text_or(row->before, "{}"))) &&
               json_contains(change.keys_meanwhile, change.keys_afterwards));
    }
}

TEST(the_host_follows_the_url)
{
    static const struct example rows[] = {
        {"https://a.example", "{trusted_domains: [localhost, a.example], overwrite.cli.url: "
                              "'https://a.example', overwriteprotocol: https, " APP_CACHE "}"},
        {"http://a.example", "{trusted_domains: [localhost, a.example], overwrite.cli.url: "
                             "'http://a.example', overwriteprotocol: null, " APP_CACHE "}"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_json(settings_diff(arena, &(struct settings_facts){.url = row->given}).system,
                    row->expected);
    }
}

TEST(aliases_are_trusted_after_the_host_and_never_without_it)
{
    struct settings_facts facts = {tree("{system: {trusted_domains: [b, c]}}"), .url = "https://a"};
    struct settings_change change = settings_diff(arena, &facts);

    expect_fields(change.system,
                  "{trusted_domains: [localhost, a, b, c], overwrite.cli.url: 'https://a'}");
    facts.url = NULL;
    expect_fields(settings_diff(arena, &facts).system, "{trusted_domains: [localhost]}");
    facts = (struct settings_facts){.keys_before = change.keys_afterwards, .url = "https://a"};
    expect_fields(settings_diff(arena, &facts).system, "{trusted_domains: [localhost, a]}");
}

TEST(mail_takes_the_usual_port_and_logs_in_only_with_a_name)
{
    static const struct example rows[] = {
        {"{smtpHost: mx}", "{mail_smtphost: mx, mail_smtpport: 25, mail_smtpauth: false}"},
        {"{smtpHost: 'mx:587', smtpPort: '25'}", "{mail_smtphost: mx, mail_smtpport: 587}"},
        {"{smtpHost: '[::1]', domain: 'a.example:25'}",
         "{mail_smtphost: '[::1]', mail_domain: a.example}"},
        {"{smtpSecure: ssl}", "{mail_smtpport: 465}"},
        {"{smtpSecure: tls}", "{mail_smtpport: 587}"},
        {"{smtpSecure: ssl, smtpPort: '2525'}", "{mail_smtpport: 2525}"},
        {"{smtpName: me, smtpPassword: p}", "{mail_smtpauth: true, mail_smtppassword: p}"},
    };

    array_each (row, rows) {
        json_object *secret = json_build(arena, "{data: {}}");
        json_each_member (key, tree(row->given)) {
            const char *text = json_text(key.value, "");
            json_put(json_at(secret, "data"), key.key,
                     json_string(arena, base64_encode(arena, text, strlen(text))));
        }
        about(row->given);
        expect_fields(settings_for_mail(arena, secret), row->expected);
    }
}

TEST(only_a_spare_goes_without_the_cache_of_app_settings)
{
    static const struct {
        const char *wanted;
        bool is_spare;
        const char *printed;
    } rows[] = {
        {"{}", true, "\"cache_app_config\":false"},
        {"{}", false, "\"cache_app_config\":null"},
        {"{system: {cache_app_config: false}}", false, "\"cache_app_config\":false"},
    };

    array_each (row, rows) {
        struct settings_facts facts = {tree(row->wanted), .is_spare = row->is_spare};
        expect_mention(json_print(arena, settings_diff(arena, &facts).system), row->printed);
    }
}
