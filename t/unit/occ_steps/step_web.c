/* What Apache and Nextcloud are told about the way to the user. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/step_web.h"
#include "t/unit/occ_steps/conversation.h"

#define HSTS "Strict-Transport-Security"
#define REDIRECT "https://%{HTTP_HOST}/remote.php/dav/"
#define SECURE "{ingress: {host: a, tls: {enabled: true}}}"
#define EXTERNAL "{ingress: {host: a, tls: {enabled: true, external: true}}}"
#define CERTIFIED "{status: {desired: {certificate: true}}}"
#define OWN_VARIABLE "helm: {values: {nextcloud: {extraEnv: [{name: APACHE_BODY_LIMIT}]}}}"

static struct conversation configure(struct arena *arena, const char *spec, struct scene scene)
{
    json_object *effective = tree(spec);
    json_object *web = step_web_want(arena, &(struct occ_wanted_facts){effective});
    json_object *setup =
        json_merge(arena, json_pick(arena, effective, TEXTS("settings", "maintenance")),
                   json_build(arena, "{web: %p}", web));

    about(spec);
    scene.setup = json_print(arena, setup);
    return conversation_for(arena, &scene, (struct configure_plan){.configure = true});
}

static json_object *input_of(struct conversation held, const char *command)
{
    return json_at(json_find(held.calls, "command", command), "input");
}

TEST(the_htaccess)
{
    static const struct {
        const char *spec, *instance, *has, *lacks;
    } rows[] = {
        {SECURE, NULL, REDIRECT, HSTS},
        {SECURE, CERTIFIED, HSTS, "includeSubDomains"},
        {EXTERNAL, NULL, HSTS},
        {"{}", "{status: {desired: {url: 'http://a'}}}", "LimitRequestBody 17179869184\n",
         REDIRECT},
        {"{ingress: {maxUploadSize: 5M}}", NULL, "post_max_size 5000000\n"},
        {"{" OWN_VARIABLE "}", NULL, "post_max_size 17179869184\n", "LimitRequestBody"},
        {"{ingress: {maxUploadSize: 1Gi}, " OWN_VARIABLE "}", NULL,
         "LimitRequestBody 1073741824\n"},
    };

    array_each (row, rows) {
        struct conversation held =
            configure(arena, row->spec, (struct scene){.instance = row->instance});
        const char *text = json_text(input_of(held, "web"), "htaccess");
        expect_text(held.commands, "web settings");
        expect_mention(text, row->has);
        if (row->lacks)
            expect_no_mention(text, row->lacks);
    }
}

TEST(the_settings)
{
    static const struct example rows[] = {
        {"{}", "{system: {trusted_proxies: null, maintenance_window_start: null},"
               " defaults: {updatechecker: false, files.chunked_upload.max_size: 20971520}}"},
        {"{maintenance: {windowStart: 0}}", "{system: {maintenance_window_start: 0}}"},
        {"{maintenance: {windowStart: '23:45'}}", "{system: {maintenance_window_start: 23}}"},
        {"{maintenance: {windowStart: 2}, settings: {system: {maintenance_window_start: 5}}}",
         "{system: {maintenance_window_start: 5}}"},
        {"{ingress: {trustedProxies: [192.0.2.1]}}", "{system: {trusted_proxies: [192.0.2.1]}}"},
        {"{ingress: {maxUploadSize: 8Mi}}", "{system: {files.chunked_upload.max_size: 8388608}}"},
    };

    array_each (row, rows)
        expect_fields(input_of(configure(arena, row->given, (struct scene){0}), "settings"),
                      row->expected);
}

TEST(tenants_without_a_window_are_spread_over_the_night)
{
    unsigned long hours = 0;

    for (int i = 0; i < 60; i++) {
        struct scene scene = {.instance = text_format(arena, "{metadata: {name: nc-%d}}", i)};
        json_object *order = input_of(configure(arena, "{}", scene), "settings");
        hours |= 1UL << json_integer(order, "defaults.maintenance_window_start", 12);
    }
    expect_number(hours, 1 << 22 | 1 << 23 | 1 << 0 | 1 << 1 | 1 << 2 | 1 << 3);
}

TEST(apache_trusts_whom_nextcloud_is_about_to_trust)
{
    struct scene dropped = {.applied = "{keys: {system: {trusted_proxies: true}}}"};
    static const struct example rows[] = {
        {"{}", "{proxies: null, headers: null}"},
        {"{ingress: {trustedProxies: []}}", "{proxies: []}"},
        {"{settings: {system: {trusted_proxies: [a], forwarded_for_headers: [b]}}}",
         "{proxies: [a], headers: [b]}"},
    };

    array_each (row, rows)
        expect_fields(input_of(configure(arena, row->given, (struct scene){0}), "web"),
                      row->expected);
    json_object *order = input_of(configure(arena, "{}", dropped), "web");
    expect(json_find(json_at(order, "proxies"), "", "10.0.0.0/8"));
}

TEST(a_folder_that_cannot_be_written_holds_nothing_up)
{
    struct scene scene = {.sayings = {{"web", 0, "{\"trouble\":\"Permission denied\"}\n"}},
                          .instance = CERTIFIED};
    struct conversation held = configure(arena, SECURE, scene);

    expect_text(held.outcome, "ok");
    expect_text(held.events, "WebServerNotConfigured");
    expect(!step_web_lags_certificate(tree(CERTIFIED), &held.done));
    expect(step_web_lags_certificate(tree("{}"), &held.done));
}
