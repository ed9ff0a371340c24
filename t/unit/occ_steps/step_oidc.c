/* The calls that set and retire OpenID Connect providers. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define OIDC                                                                                  \
    "{oidc: {enabled: true, providerName: a, clientId: c, discoveryUri: here, clientSecret: " \
    "{secret: value}}}"
#define HAS_APP                             \
    {                                       \
        "app:list", 0, ENABLED("user_oidc") \
    }
#define FINDS(name)                                              \
    {                                                            \
        "providers", 0,                                          \
            "{\"providers\":[{\"id\":1,\"providerName\":\"" name \
            "\",\"discoveryUri\":\"there\"}]}"                   \
    }
#define CONFIGURED(reason) "{conditions: {OidcConfigured: {reason: " reason "}}}"

static const struct configure_plan configure = {.configure = true};

TEST(a_provider_that_cannot_be_set_is_only_reported)
{
    static const struct conversation_row rows[] = {
        {"set",
         {OIDC, NULL, {HAS_APP}},
         "app:list providers user_oidc:provider local-address settings",
         .applied = "{providers: [a]}",
         CONFIGURED("ProviderSet")},
        {"at a local address",
         {OIDC, NULL, {HAS_APP, {"local-address", 0, "{\"refused\":true}"}}},
         "app:list providers user_oidc:provider local-address settings",
         .applied = "{providers: [a]}",
         CONFIGURED("ProviderAddressLocal")},
        {"without its app",
         {OIDC},
         "app:list app:enable app:list settings",
         .applied = "{oidc: null}",
         CONFIGURED("ProviderNotSet")},
        {"occ refuses",
         {OIDC, NULL, {HAS_APP, {"user_oidc:provider", 1}}},
         "app:list providers user_oidc:provider settings",
         .applied = "{oidc: null}",
         CONFIGURED("ProviderNotSet")},
        {"its name is the tenant's",
         {OIDC, NULL, {HAS_APP, FINDS("a")}},
         "app:list providers settings",
         .applied = "{providers: null}",
         CONFIGURED("ProviderNameTaken")},
        {"an earlier one is retired",
         {OIDC, "{providers: [b]}", {HAS_APP, FINDS("b")}},
         "app:list providers providers user_oidc:provider local-address settings",
         .applied = "{providers: [a]}",
         .events = "ProviderRetired"},
        {"and must be",
         {OIDC, "{providers: [b]}", {HAS_APP, FINDS("b"), {"providers", 1}}},
         "app:list providers providers",
         "failure",
         "{providers: [b, a], apps: null}"},
        {"the last one leaves",
         {NULL,
          "{providers: [b], oidc: x, apps: y}",
          {FINDS("b")},
          .status = CONFIGURED("ProviderSet")},
         "providers providers settings",
         .applied = "{providers: null, oidc: null, apps: null}",
         "{conditions: {OidcConfigured: null}}",
         "ProviderRetired"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, configure);
}

TEST(a_provider_is_noted_before_it_is_made_and_the_apps_only_after)
{
    struct conversation held =
        conversation_for(arena, &(struct scene){OIDC, NULL, {HAS_APP}}, configure);

    expect_fields(json_find(held.calls, "command", "user_oidc:provider"),
                  "{password: s3cret-value, applied: {providers: [a], oidc: null, apps: null}}");
    expect(held.done.oidc && held.done.apps);
}
