/* A runner for the tests, and the pod that it talks to. */
#include "t/unit/occ_steps/conversation.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/model/instance/occ_steps/configure_work.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "t/unit/harness.h"
#include "t/unit/records.h"

#define INSTANCE                                                                    \
    "{metadata: {namespace: a, name: b}, status: {desired: {version: 33.0.2, url: " \
    "'https://cloud.example.com', configuration: wanted}}}"
#define SECRETS                                                                          \
    "{b-initial-admin: {username: admin, password: s3cret-initial},"                     \
    " own: {username: ada, password: s3cret-own, email: ada@example.com},"               \
    " picture: {image: pixels},"                                                         \
    " same-name: {username: Admin, password: s3cret-own}, no-password: {username: ada}," \
    " mail: {smtpHost: mx, smtpName: n, smtpPassword: s3cret-mail}, value: {value: s3cret-value}}"

static const struct saying usual[] = {
    {"status", 0, STATE(false, false)},
    {"user:add", 0, "The account \"ada\" was created successfully\n"},
    {"user:info", 0, "{\"groups\":[\"admin\"],\"first_seen\":\"never\",\"last_seen\":\"never\"}\n"},
    {"user:resetpassword", 0, "Successfully reset password for ada\n"},
    {"user:delete", 0, "The specified user was deleted\n"},
    {"login", 0, LOGIN_GIVES("HTTP/1.1 207 Multi-Status")},
    {"app:list", 0, ENABLED("files")},
    {"providers", 0, "\n{\"providers\":[]}\n"},
    {"local-address", 0, "\n{\"refused\":false}\n"},
    {"stranded-apps", 0, "\n{\"stranded\":[],\"store\":\"silent\"}\n"},
    {"end-pause", 0, "the pause has ended\nnothing is left\n"},
    {"theming", 0, "\n{}\n"},
    {"settings", 0, NONE_REFUSED},
};

static struct saying take_saying(struct scene *scene, const char *command)
{
    array_each (saying, scene->sayings) {
        if (text_equal(saying->command, command)) {
            saying->command = NULL;
            return *saying;
        }
    }
    array_each (saying, usual)
        if (text_equal(saying->command, command))
            return *saying;
    return (struct saying){command};
}

static void answer(struct arena *arena, struct saying saying, struct occ_reply *reply)
{
    const char *output = text_or(saying.output, ""), *errors = text_or(saying.errors, "");

    reply->failed = saying.exit_code == CUT_OFF;
    if (reply->failed)
        error_set(&reply->error, NO_REASON, "occ was killed");
    else
        reply->answer = (struct occ_answer){saying.exit_code, output, errors,
                                            occ_output_gist(arena, output, errors)};
}

static json_object *find_secret(struct arena *arena, const char *name)
{
    json_object *data = json_build(arena, "{}");

    json_each_member (key, json_member(tree(SECRETS), name)) {
        const char *text = json_text(key.value, "");
        json_put(data, key.key, json_string(arena, base64_encode(arena, text, strlen(text))));
    }
    return json_count(data) > 0 ? json_build(arena, "{data: %p}", data) : NULL;
}

static json_object *as_stored(struct arena *arena, struct record record, struct occ_done done)
{
    record.done = done;
    return json_at(record_keys(arena, &record), "applied");
}

static json_object *describe_call(struct arena *arena, const struct occ_call *call,
                                  json_object *applied)
{
    json_object *words = json_build(arena, "[]");
    struct error error;

    for (const char *const *argument = call->arguments; *argument; argument++) {
        expect_no_mention(*argument, "s3cret");
        json_append(words, json_string(arena, *argument));
    }
    return json_build(arena, "{command: %s, line: %s, input: %p, password: %s, applied: %p}",
                      occ_call_name(call), json_join(arena, words, " "),
                      call->input ? json_parse(arena, call->input, strlen(call->input), &error)
                                  : NULL,
                      call->password, applied);
}

static const char *each_in_words(struct arena *arena, json_object *list, const char *path)
{
    json_object *words = json_build(arena, "[]");

    json_each (element, list)
        if (json_at(element, path))
            json_append(words, json_at(element, path));
    return json_join(arena, words, " ");
}

struct record conversation_record(struct arena *arena, const struct scene *scene)
{
    json_object *keys = json_build(arena, "{setup: %p, applied: %p}",
                                   tree_over("{admin: {secret: b-initial-admin, digest: initial}}",
                                             text_or(scene->setup, "{}")),
                                   tree_over("{installed: true, version: 33.0.2, admin: initial}",
                                             text_or(scene->applied, "{}")));

    return record_with(
        arena, json_print(arena, json_merge(arena, keys, tree(text_or(scene->keys, "{}")))));
}

struct conversation conversation_over(struct arena *arena, const struct scene *scene,
                                      struct record record, occ_procedure *procedure,
                                      const void *context)
{
    struct scene rest = *scene;
    struct occ_facts facts = {
        .instance = tree_over(INSTANCE, text_or(scene->instance, "{}")),
        .wanted = occ_wanted_read(arena, &record),
        .done = record.done,
        .step = record.step,
        .restore = record.restore,
        .goal = record.pin.target,
        .status = tree_over("{conditions: {}}", text_or(scene->status, "{}")),
    };
    const struct occ_reply *replies = NULL, **end = &replies;
    json_object *calls = json_build(arena, "[]");
    const struct occ_turn *turn;

    facts.is_spare = text_equal(object_label(facts.instance, "assigned"), "false");
    while ((turn = occ_dialog_play(arena, &facts, replies, procedure, context))->end ==
               TURN_CALLS ||
           turn->end == TURN_READS) {
        struct occ_reply *reply = arena_alloc(arena, sizeof *reply);
        reply->at = 1000;
        if (turn->end == TURN_CALLS) {
            json_append(calls,
                        describe_call(arena, &turn->call, as_stored(arena, record, turn->done)));
            answer(arena, take_saying(&rest, occ_call_name(&turn->call)), reply);
        } else if (turn->kind == KIND_SECRET) {
            reply->object = find_secret(arena, turn->address.name);
        }
        *end = reply;
        end = &reply->next;
    }
    return (struct conversation){
        .commands = each_in_words(arena, calls, "command"),
        .calls = calls,
        .outcome = outcome(turn->end == TURN_SUCCEEDED, &turn->error),
        .error = turn->error.text,
        .events = each_in_words(arena, turn->news, "reason"),
        .applied = as_stored(arena, record, turn->done),
        .status = turn->status,
        .hidden = turn->secrets,
        .done = turn->done,
    };
}

struct conversation conversation_for(struct arena *arena, const struct scene *scene,
                                     struct configure_plan plan)
{
    return conversation_over(arena, scene, conversation_record(arena, scene),
                             configure_work_follow_plan, &plan);
}

void conversation_expect(const struct conversation *conversation,
                         const struct conversation_row *row)
{
    about(row->name);
    expect_text(conversation->commands, row->commands);
    expect_text(conversation->outcome, text_or(row->outcome, "ok"));
    expect_text(conversation->events, text_or(row->events, ""));
    if (row->applied)
        expect_fields(conversation->applied, row->applied);
    if (row->status)
        expect_fields(conversation->status, row->status);
}

void conversation_check_row(struct arena *arena, const struct conversation_row *row,
                            struct configure_plan plan)
{
    about(row->name);
    struct conversation conversation = conversation_for(arena, &row->scene, plan);
    conversation_expect(&conversation, row);
}
