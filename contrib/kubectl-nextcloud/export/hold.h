/*
 * An export as the operation in an instance's record (operation.h). Its deadline is short and keeps
 * being renewed, so that it ends by itself if the plugin dies. Errors go to the session.
 */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"
#include "lib/model/instance/record.h"

struct hold;

/* Waits for another operation to end, within --timeout. The hold ends with the arena. */
struct hold *hold_take(struct arena *arena, struct session *session, struct address instance);

/* As it was when the hold was taken. */
const struct record *hold_record(const struct hold *hold);

/* Renews it if that is due. It fails once the hold has lapsed, or is somebody else's. */
bool hold_keep(struct hold *hold, struct error *error);
