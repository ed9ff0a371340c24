/* The calls that import settings. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define SLOGAN "{settings: {apps: {theming: {slogan: Hi}}}}"
#define TALK "appFields: {spreed: {turnServers: [{server: t}]}}, turn: {secret: value}"
#define TYPED                                                                                   \
    {                                                                                           \
        "config:import", 1, "",                                                                 \
            "\nIn AppConfig.php line 873:\n\n  conflict between new type (mixed) and old type " \
            "(integer)\n"                                                                       \
    }

static const struct configure_plan configure = {.configure = true};

TEST(an_import_that_fails_is_done_key_by_key)
{
    static const struct conversation_row rows[] = {
        {"one import for each section", {SLOGAN}, "config:import config:import"},
        {"a typed key", {SLOGAN, NULL, {TYPED}}, "config:import config:app:set config:import"},
        {"beside a dropped one",
         {SLOGAN, "{keys: {apps: {theming: {name: true}}}}", {TYPED}},
         "config:import config:app:set config:app:delete config:import",
         .applied = "{keys: {apps: {theming: {slogan: true, name: null}}}}"},
        {"a typed secret",
         {"{" TALK "}", NULL, {TYPED}},
         "config:import config:app:delete config:import config:import"},
        {"which is refused",
         {"{" TALK "}", NULL, {TYPED, TYPED}},
         "config:import config:app:delete config:import",
         "SettingsRejected"},
        {"a refused key keeps the host closed",
         {SLOGAN, NULL, {TYPED, {"config:app:set", 1}}},
         "config:import config:app:set",
         "SettingsRejected",
         "{keys: {apps: {theming: {slogan: true}}}}"},
        {"only the words count",
         {NULL, NULL, {{"config:import", 0, "An unhandled exception has been thrown"}}},
         "config:import",
         "failure"},
        {"a spare is not in use",
         {.instance = "{metadata: {labels: {assigned: 'false'}}}"},
         "config:import",
         .applied = "{inUse: null}"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, configure);
}

TEST(all_keys_are_noted_in_one_save_and_the_host_opens_last)
{
    struct scene scene = {"{" TALK
                          ", mail: {secret: mail}, settings: {system: {mail_smtphost: mine}}}",
                          "{keys: {system: {dropped: true}}}"};
    struct conversation held = conversation_for(arena, &scene, configure);
    json_object *first = json_element(held.calls, 0), *last = json_element(held.calls, 1);

    expect_fields(first, "{input: {system: null}, applied: {inUse: true, keys: {apps: {spreed:"
                         " {turn_servers: true}}, system: {dropped: true, mail_smtphost: true}}}}");
    expect(json_equal(json_at(first, "applied"), json_at(last, "applied")));
    expect_fields(json_at(last, "input.system"),
                  "{trusted_domains: [localhost, cloud.example.com], mail_smtphost: mine,"
                  " mail_smtppassword: s3cret-mail}");
    expect_fields(held.applied, "{keys: {system: {dropped: null}}}");
    expect_no_mention(json_print(arena, held.applied), "s3cret");
    expect(json_find(held.hidden, "", "s3cret-mail") && json_find(held.hidden, "", "s3cret-value"));
}
