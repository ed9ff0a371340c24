/* Sending a NextcloudBackup or a NextcloudRestore, and showing its progress until it ends. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

struct progress {
    enum kind kind;
    const char *noun; /* "backup" or "restore" */
    json_object *subject;
    json_object *request; /* as it is to be sent, and then as last seen */
};

/* Asks the API server whether it would take the request. */
bool progress_rehearse(struct session *session, const struct progress *progress);

/*
 * Sends the request, and follows it unless the flags say not to. Prints the document that -o asks
 * for, and returns the exit code. Whatever ends the wait, the work goes on.
 */
int progress_run(struct session *session, struct progress *progress);

/* Whether it has succeeded, and the verb is to say so in words. */
bool progress_wants_words(const struct session *session, const struct progress *progress);

/* What it is doing, as one step. With `has_bar` false, that tells of every tenth of the way. */
const char *progress_step(struct arena *arena, json_object *request, bool has_bar);
