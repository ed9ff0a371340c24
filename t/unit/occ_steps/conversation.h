/*
 * Holds a dialog with an imagined pod, which answers in the words of Nextcloud 33. Everything
 * succeeds there unless a test says otherwise. Each password in its Secrets begins with "s3cret",
 * and any call that has one in its arguments fails the test.
 */
#pragma once

#include "lib/model/instance/occ_steps/configure_plan.h"
#include "lib/model/instance/occ_steps/occ_dialog.h"

enum { CUT_OFF = -1 }; /* in place of an exit code */

#define STATE(maintenance, needs_upgrade)                                            \
    "{\"installed\":true,\"versionstring\":\"33.0.2\",\"maintenance\":" #maintenance \
    ",\"needsDbUpgrade\":" #needs_upgrade "}\n"
#define ENABLED(app) "{\"enabled\":{\"" app "\":\"1.0.0\"},\"disabled\":[]}\n"
#define LOGIN_GIVES(status) "\n{\"status\":\"" status "\"}\n"
#define NONE_REFUSED "\n{\"refused\":[]}\n"

/* The answer to the next call of this command, or of a script such as "login". */
struct saying {
    const char *command;
    int exit_code;
    const char *output, *errors;
};

/* Each text is YAML over a settled instance of version 33.0.2, or NULL. */
struct scene {
    const char *setup, *applied;
    struct saying sayings[4];
    const char *instance;
    const char *status; /* the job's draft */
    const char *keys;   /* the record's others */
};

struct conversation {
    const char *commands; /* of all calls, with spaces between them */
    json_object *calls;  /* [{command, line, input, password, applied}]; `applied` is saved first */
    const char *outcome; /* as outcome() gives it */
    const char *error;
    const char *events; /* their reasons */
    json_object *applied, *status, *hidden;
    struct occ_done done;
};

struct record conversation_record(struct arena *arena, const struct scene *scene);

/* With this record in place of the scene's. */
struct conversation conversation_over(struct arena *arena, const struct scene *scene,
                                      struct record record, occ_procedure *procedure,
                                      const void *context);

/* The configure job's, for this plan. */
struct conversation conversation_for(struct arena *arena, const struct scene *scene,
                                     struct configure_plan plan);

/* A row of a table. `outcome` is "ok" if left out; `applied` and `status` list some fields. */
struct conversation_row {
    const char *name;
    struct scene scene;
    const char *commands, *outcome, *applied, *status, *events;
};

void conversation_expect(const struct conversation *conversation,
                         const struct conversation_row *row);
void conversation_check_row(struct arena *arena, const struct conversation_row *row,
                            struct configure_plan plan);
