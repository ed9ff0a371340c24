/*
 * A dialog with occ, held by pure code.
 *
 * A procedure is plain code that asks one thing after another, but nothing runs when it asks: it is
 * given the replies that have been collected so far. Its first question without a reply ends the
 * turn. That question and all later ones fail, and whatever the procedure does from then on is
 * thrown away. The runner gets the reply, and plays the procedure again from the start.
 *
 * So a procedure must depend on nothing but its dialog, and change nothing else. It replaces the
 * trees in `done`, and never edits them. The runner saves `done` before each call and at the end,
 * so what a procedure notes before a call is not forgotten if that call is cut off.
 */
#pragma once

#include "lib/base/log.h"
#include "lib/model/api/kind.h"
#include "lib/model/instance/occ_steps/occ_call.h"
#include "lib/model/instance/occ_steps/occ_wanted.h"

/* How things stand before the first question. */
struct occ_facts {
    json_object *instance;
    struct occ_wanted wanted;
    struct occ_done done;
    struct step_backup step;
    struct restore restore;
    const char *goal;               /* the version that further steps are to reach, or NULL */
    json_object *finished_commands; /* their uids, while a step is due */
    json_object *status;            /* the configure job's draft */
    bool is_spare;
    time_t now;
};

/* To a call, or to a wish to read an object. The replies of a dialog form a list. */
struct occ_reply {
    bool failed; /* the call did not run to its end, or the read failed */
    struct error error;
    struct occ_answer answer;
    json_object *object;
    time_t at;
    const struct occ_reply *next;
};

/* Where a procedure has got with the replies so far. */
struct occ_turn {
    enum { TURN_CALLS, TURN_READS, TURN_SUCCEEDED, TURN_FAILED } end;
    struct occ_call call;
    enum kind kind; /* of the object to read, live */
    struct address address;
    struct error error;

    struct occ_done done;
    json_object *status;  /* a condition that has been set has only status, reason and message */
    json_object *news;    /* [{level, reason, message}]: events, or without a reason log lines */
    json_object *secrets; /* that no gist may repeat */
};

struct occ_dialog {
    struct arena *arena;
    json_object *instance;
    struct occ_wanted wanted;
    struct step_backup step;
    struct restore restore;
    const char *goal;
    json_object *finished_commands;
    bool is_spare;
    time_t now; /* as of the last reply */

    struct occ_done done;
    json_object *status;
    struct error error;

    /* What has been seen. */
    struct occ_answer answer; /* to the last call */
    json_object *state;       /* the JSON of `occ status` */
    json_object *listed;      /* the JSON of `occ app:list` */
    json_object *app_errors;  /* what occ said to each app that has been switched */
    bool apps_reported;
    json_object *settings; /* {system, apps}, as the steps so far want them */

    /* For occ_dialog.c alone. */
    const struct occ_reply *replies;
    json_object *news, *secrets;
    struct occ_turn *turn;
};

/* It fills `dialog->error` if it fails, as does every function that takes a dialog. */
typedef bool occ_procedure(struct occ_dialog *dialog, const void *context);

/* The turn belongs to the arena, and may borrow from the facts and the replies. */
const struct occ_turn *occ_dialog_play(struct arena *arena, const struct occ_facts *facts,
                                       const struct occ_reply *replies, occ_procedure *procedure,
                                       const void *context);

/* These fail only if the call did not run to its end. `answer` is for the caller to judge. */
bool occ_dialog_call(struct occ_dialog *dialog, struct occ_call call);
bool occ_dialog_ask(struct occ_dialog *dialog, const char *const *arguments);

/* Whether the last call exited 0 and printed this. */
bool occ_dialog_heard(const struct occ_dialog *dialog, const char *words);

/* The JSON that the last call printed; NULL if there is none, or it did not exit 0. */
json_object *occ_dialog_json(const struct occ_dialog *dialog);

/* Returns false, with what the last call printed. With NO_REASON it is a failure, not a refusal. */
bool occ_dialog_complain(struct occ_dialog *dialog, enum reason reason, const char *doing);

/* Fails with that complaint unless the last call exited 0. */
bool occ_dialog_check_exit(struct occ_dialog *dialog, enum reason reason, const char *doing);

/* Asks `occ status`, for `state`. The pod counts as unchecked until the job has succeeded. */
bool occ_dialog_read_state(struct occ_dialog *dialog);

/* An object that is absent is no failure: it is NULL. */
bool occ_dialog_read(struct occ_dialog *dialog, enum kind kind, struct address address,
                     json_object **object_r);

/* One of the instance's own Secrets, which must exist. */
json_object *occ_dialog_read_secret(struct occ_dialog *dialog, const char *name);

/* The single value of the Secret that `copy` describes, kept out of messages. NULL gives NULL. */
bool occ_dialog_read_value(struct occ_dialog *dialog, json_object *copy, const char **value_r);

/* Keeps a secret out of every later gist. A call's password needs no such note. NULL is none. */
void occ_dialog_hide(struct occ_dialog *dialog, const char *secret);

/* An event, or with NO_REASON only a line in the log. `level` is info or warning. */
void occ_dialog_tell(struct occ_dialog *dialog, enum log_level level, enum reason reason,
                     const char *message);

void occ_dialog_set_condition(struct occ_dialog *dialog, const char *type, bool truth,
                              enum reason reason, const char *message);
void occ_dialog_remove_condition(struct occ_dialog *dialog, const char *type);

/* Whether the release has a version that the data and the apps have not caught up with. */
bool occ_dialog_is_upgrading(const struct occ_dialog *dialog);

/* For an app's key that a step sets itself: it is then not deleted for having left spec.settings.
 */
void occ_dialog_take_over_setting(struct occ_dialog *dialog, const char *app, const char *key);

/* Counts an attempt, and sets the time for the next. */
void occ_dialog_back_off(const struct occ_dialog *dialog, struct occ_retry *retry);
