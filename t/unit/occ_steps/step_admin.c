/* The calls that set the admin's login. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define OWN "{admin: {secret: own, digest: own}}"
#define IN_USE "{inUse: true}"
#define CUT_OFF_BEFORE "{inUse: true, newAdmin: {digest: own}}"
#define EXISTS                                                 \
    {                                                          \
        "user:add", 1, "The account \"ada\" already exists.\n" \
    }
#define NO_ADMIN                                                         \
    {                                                                    \
        "user:info", 0, "{\"user_id\":\"ada\",\"groups\":[\"staff\"]}\n" \
    }
#define TOO_SHORT "Password needs to be at least 10 characters long.\n"
#define SET "{admin: own, newAdmin: null}"
#define NOT_SET "{admin: initial}"

static const struct configure_plan configure = {.configure = true};

TEST(what_follows_from_each_answer)
{
    static const struct conversation_row rows[] = {
        {"unchanged", {0}, "settings"},
        {"a new account",
         {OWN},
         "user:add user:setting user:info user:delete settings",
         .applied = SET},
        {"the generated one may be in use", {OWN, IN_USE}, "user:add user:setting settings"},
        {"or has been seen",
         {OWN, NULL, {{"user:info", 0, "{\"last_seen\":\"2026-01-01T10:00:00+00:00\"}"}}},
         "user:add user:setting user:info settings"},
        {"or is gone",
         {OWN, NULL, {{"user:info", 1, "user not found\n"}}},
         "user:add user:setting user:info settings"},
        {"or goes meanwhile",
         {OWN, NULL, {{"user:delete", 0, "User does not exist\n"}}},
         "user:add user:setting user:info user:delete settings"},
        {"or has the same name",
         {"{admin: {secret: same-name, digest: own}}", NULL, {EXISTS}},
         "user:add user:info user:resetpassword settings",
         .applied = SET},

        {"a weak password",
         {OWN, IN_USE, {{"user:add", 1, TOO_SHORT}}},
         "user:add",
         "AdminRejected",
         NOT_SET},
        {"for an existing admin",
         {OWN, IN_USE, {EXISTS, {"user:resetpassword", 1, TOO_SHORT}}},
         "user:add user:info user:resetpassword",
         "AdminRejected",
         NOT_SET},
        {"a bad email",
         {OWN, IN_USE, {{"user:setting", 1}}},
         "user:add user:setting",
         "AdminRejected",
         NOT_SET},
        {"no password", {"{admin: {secret: no-password, digest: own}}"}, "", "SecretKeyMissing"},
        {"no Secret", {"{admin: {secret: gone, digest: own}}"}, "", "failure"},

        {"somebody's account",
         {OWN, IN_USE, {EXISTS, NO_ADMIN}},
         "user:add user:info",
         "AdminRejected",
         "{newAdmin: {digest: own, taken: true}}"},
        {"our own, half made",
         {OWN, CUT_OFF_BEFORE, {EXISTS, NO_ADMIN}},
         "user:add user:info login group:adduser user:setting settings",
         .applied = SET},
        {"not ours after all",
         {OWN,
          CUT_OFF_BEFORE,
          {EXISTS, NO_ADMIN, {"login", 0, LOGIN_GIVES("HTTP/1.1 401 Unauthorized")}}},
         "user:add user:info login",
         "AdminRejected",
         "{newAdmin: {taken: true}}"},
        {"which a broken server does not show",
         {OWN,
          CUT_OFF_BEFORE,
          {EXISTS, NO_ADMIN, {"login", 0, LOGIN_GIVES("HTTP/1.1 503 Unavailable")}}},
         "user:add user:info login",
         "failure",
         "{newAdmin: {taken: null}}"},
        {"and which is tried only once",
         {OWN, "{newAdmin: {digest: own, taken: true}}", {EXISTS, NO_ADMIN}},
         "user:add user:info",
         "AdminRejected"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, configure);
}

TEST(an_account_is_noted_before_it_is_made_and_its_password_stays_hidden)
{
    struct conversation held = conversation_for(arena, &(struct scene){OWN}, configure);

    expect_fields(
        json_element(held.calls, 0),
        "{line: 'user:add --password-from-env --group=admin -- ada', password: s3cret-own,"
        " applied: {admin: initial, newAdmin: {digest: own}}}");
    expect_fields(json_find(held.calls, "command", "user:delete"),
                  "{line: 'user:delete -- admin', applied: {inUse: null}}");
    expect_fields(json_find(held.calls, "command", "settings"), "{applied: " SET "}");
    expect(json_find(held.hidden, "", "s3cret-own"));
}
