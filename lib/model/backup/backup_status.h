/* An instance's status.backups, and its condition BackupsHealthy. */
#pragma once

#include "lib/model/backup/backup_settings.h"

struct backup_status {
    json_object *field; /* all of it is NULL for an instance without backups */
    const char *state;  /* of the condition, like the next two */
    enum reason reason;
    const char *message;
};

/* `snapshots` is the list as it was last read, or NULL. */
struct backup_status backup_status_describe(struct arena *arena,
                                            const struct backup_settings *settings,
                                            const struct backup_ledger *ledger,
                                            json_object *snapshots);
