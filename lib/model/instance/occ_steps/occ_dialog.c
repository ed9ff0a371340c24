/* Playing a procedure against the replies so far. */
#include "lib/model/instance/occ_steps/occ_dialog.h"

#include <string.h>

#include "lib/base/backoff.h"
#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/upgrade_state.h"

#define FIRST_RETRY 5.0
#define LONGEST_RETRY 3600.0

/* Keeps things as they stand, unless the turn has ended before. */
static void end_turn(struct occ_dialog *dialog, struct occ_turn turn)
{
    struct arena *arena = dialog->arena;

    if (dialog->turn)
        return;
    turn.done = dialog->done;
    turn.status = json_copy(arena, dialog->status);
    turn.news = json_copy(arena, dialog->news);
    turn.secrets = json_copy(arena, dialog->secrets);
    dialog->turn = arena_alloc(arena, sizeof turn);
    *dialog->turn = turn;
}

const struct occ_turn *occ_dialog_play(struct arena *arena, const struct occ_facts *facts,
                                       const struct occ_reply *replies, occ_procedure *procedure,
                                       const void *context)
{
    struct occ_dialog dialog = {
        .arena = arena,
        .instance = facts->instance,
        .wanted = facts->wanted,
        .step = facts->step,
        .restore = facts->restore,
        .goal = facts->goal,
        .finished_commands = facts->finished_commands,
        .is_spare = facts->is_spare,
        .now = facts->now,
        .done = facts->done,
        .status = json_copy(arena, facts->status),
        .app_errors = json_build(arena, "{}"),
        .replies = replies,
        .news = json_build(arena, "[]"),
        .secrets = json_build(arena, "[]"),
    };
    bool succeeded = procedure(&dialog, context);

    end_turn(&dialog,
             (struct occ_turn){succeeded ? TURN_SUCCEEDED : TURN_FAILED, .error = dialog.error});
    return dialog.turn;
}

/* NULL if the question has failed, or has no reply yet. */
static const struct occ_reply *take_reply(struct occ_dialog *dialog, struct occ_turn question)
{
    const struct occ_reply *reply = dialog->replies;

    if (!reply) {
        end_turn(dialog, question);
        error_set(&dialog->error, NO_REASON, "there is no reply yet");
        return NULL;
    }
    dialog->replies = reply->next;
    dialog->now = reply->at;
    if (!reply->failed)
        return reply;
    dialog->error = reply->error;
    return NULL;
}

/* A list that TEXTS() has made ends with its block. */
static const char *const *lasting(struct arena *arena, const char *const *texts)
{
    const char **copy = arena_alloc(arena, (text_count(texts) + 1) * sizeof *copy);

    for (size_t i = 0; i < text_count(texts); i++)
        copy[i] = text_copy(arena, texts[i], strlen(texts[i]));
    return copy;
}

bool occ_dialog_call(struct occ_dialog *dialog, struct occ_call call)
{
    occ_dialog_hide(dialog, call.password);
    call.arguments = lasting(dialog->arena, call.arguments);
    const struct occ_reply *reply = take_reply(dialog, (struct occ_turn){TURN_CALLS, call});

    dialog->answer = reply ? reply->answer : (struct occ_answer){0};
    return reply;
}

bool occ_dialog_ask(struct occ_dialog *dialog, const char *const *arguments)
{
    return occ_dialog_call(dialog, (struct occ_call){arguments});
}

bool occ_dialog_heard(const struct occ_dialog *dialog, const char *words)
{
    return dialog->answer.exit_code == 0 && strstr(dialog->answer.output, words);
}

json_object *occ_dialog_json(const struct occ_dialog *dialog)
{
    return dialog->answer.exit_code == 0 ? occ_output_json(dialog->arena, dialog->answer.output)
                                         : NULL;
}

bool occ_dialog_complain(struct occ_dialog *dialog, enum reason reason, const char *doing)
{
    return refuse(&dialog->error, reason, "%s: occ exited %d and said: %s", doing,
                  dialog->answer.exit_code, dialog->answer.gist);
}

bool occ_dialog_check_exit(struct occ_dialog *dialog, enum reason reason, const char *doing)
{
    return dialog->answer.exit_code == 0 || occ_dialog_complain(dialog, reason, doing);
}

bool occ_dialog_read_state(struct occ_dialog *dialog)
{
    if (!occ_dialog_ask(dialog, TEXTS("status", "--output=json")))
        return false;
    json_set(dialog->status, "achieved.pod", NULL);
    dialog->state = occ_dialog_json(dialog);
    return dialog->state ||
           occ_dialog_complain(dialog, NO_REASON, "cannot read Nextcloud's status");
}

bool occ_dialog_read(struct occ_dialog *dialog, enum kind kind, struct address address,
                     json_object **object_r)
{
    const struct occ_reply *reply =
        take_reply(dialog, (struct occ_turn){TURN_READS, .kind = kind, .address = address});

    *object_r = reply ? reply->object : NULL;
    return reply;
}

json_object *occ_dialog_read_secret(struct occ_dialog *dialog, const char *name)
{
    struct address address = {object_namespace(dialog->instance), name};
    json_object *secret;

    if (occ_dialog_read(dialog, KIND_SECRET, address, &secret) && !secret)
        error_set(&dialog->error, NO_REASON, "the Secret %s is gone", name);
    return secret;
}

bool occ_dialog_read_value(struct occ_dialog *dialog, json_object *copy, const char **value_r)
{
    const char *name = json_text(copy, "secret");
    json_object *secret = name ? occ_dialog_read_secret(dialog, name) : NULL;

    *value_r = secret_value(dialog->arena, secret, "value");
    occ_dialog_hide(dialog, *value_r);
    return !name || secret;
}

void occ_dialog_hide(struct occ_dialog *dialog, const char *secret)
{
    if (secret)
        json_append(dialog->secrets, json_string(dialog->arena, secret));
}

void occ_dialog_tell(struct occ_dialog *dialog, enum log_level level, enum reason reason,
                     const char *message)
{
    json_append(dialog->news, json_build(dialog->arena, "{level: %d, reason: %s, message: %s}",
                                         (int)level, reason_name(reason), message));
}

void occ_dialog_set_condition(struct occ_dialog *dialog, const char *type, bool truth,
                              enum reason reason, const char *message)
{
    json_put(json_at(dialog->status, "conditions"), type,
             json_build(dialog->arena, "{status: %s, reason: %s, message: %s}",
                        truth ? "True" : "False", reason_name(reason), message));
}

void occ_dialog_remove_condition(struct occ_dialog *dialog, const char *type)
{
    json_put(json_at(dialog->status, "conditions"), type, NULL);
}

bool occ_dialog_is_upgrading(const struct occ_dialog *dialog)
{
    return upgrade_state_is_unfinished(upgrade_state_of(dialog->instance, &dialog->done));
}

void occ_dialog_take_over_setting(struct occ_dialog *dialog, const char *app, const char *key)
{
    dialog->done.keys = json_copy(dialog->arena, dialog->done.keys);
    json_put(json_member(json_at(dialog->done.keys, "apps"), app), key, NULL);
}

void occ_dialog_back_off(const struct occ_dialog *dialog, struct occ_retry *retry)
{
    retry->attempts++;
    retry->at =
        dialog->now + (long)backoff_delay((unsigned)retry->attempts, FIRST_RETRY, LONGEST_RETRY);
}
