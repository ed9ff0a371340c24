/* The calls that import settings. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define SLOGAN "{settings: {apps: {theming: {slogan: Hi}}}}"
#define TALK "appFields: {spreed: {turnServers: [{server: t}]}}, turn: {secret: value}"
#define REFUSES(app, key)                                            \
    {                                                                \
        "settings", 0, "{\"refused\":[[\"" app "\",\"" key "\"]]}\n" \
    }
#define TYPED REFUSES("theming", "slogan")
#define TYPED_SECRET REFUSES("spreed", "turn_servers")

static const struct configure_plan configure = {.configure = true};

TEST(only_a_key_that_an_import_refuses_gets_a_call_of_its_own)
{
    static const struct conversation_row rows[] = {
        {"one import for each section", {SLOGAN}, "settings settings"},
        {"a typed key", {SLOGAN, NULL, {TYPED}}, "settings config:app:set settings"},
        {"beside a dropped one",
         {SLOGAN, "{keys: {apps: {theming: {name: true}}}}", {TYPED}},
         "settings config:app:set settings",
         .applied = "{keys: {apps: {theming: {slogan: true, name: null}}}}"},
        {"a typed secret",
         {"{" TALK "}", NULL, {TYPED_SECRET}},
         "settings config:app:delete settings settings"},
        {"which is refused",
         {"{" TALK "}", NULL, {TYPED_SECRET, TYPED_SECRET}},
         "settings config:app:delete settings",
         "SettingsRejected"},
        {"a refused key keeps the host closed",
         {SLOGAN, NULL, {TYPED, {"config:app:set", 1}}},
         "settings config:app:set",
         "SettingsRejected",
         "{keys: {apps: {theming: {slogan: true}}}}"},
        {"only the words count",
         {NULL, NULL, {{"settings", 0, "An unhandled exception has been thrown"}}},
         "settings",
         "failure"},
        {"a spare is not in use",
         {.instance = "{metadata: {labels: {assigned: 'false'}}}"},
         "settings",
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
