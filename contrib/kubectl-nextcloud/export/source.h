/*
 * A Nextcloud of the official chart, to be read: ours, or one that plain Helm installed.
 * Errors go to the session, and Ctrl-C is caught (see pods/container.h). All that it makes in the
 * cluster goes when its arena dies, which must not be the session's own.
 */
#pragma once

#include "contrib/kubectl-nextcloud/export/entry.h"
#include "contrib/kubectl-nextcloud/session.h"

struct source;

/* Without its place: config.php has no database login, Redis or object store. */
struct source *source_open_release(struct arena *arena, struct session *session,
                                   struct address release);

/* Without its place, and without what the host has set. `claim` may be NULL. */
struct source *source_open_instance(struct arena *arena, struct session *session,
                                    json_object *instance, json_object *claim);

/*
 * {version: "33.0.2", database: sqlite | postgresql | mysql, bytes, databaseBytes, instanceid,
 *  apps: {ID: {version, everybody, code: shipped | custom | missing}}}
 * `bytes` is all that a volume must hold, with SQLite's file. `apps` has the enabled ones.
 */
json_object *source_facts(const struct source *source);

/*
 * Pauses users and cron, and hands every entry to the sink. Files in an object store come as a data
 * folder. Only if it succeeds were the entries whole and of one moment. A sink that may block
 * outside of a stream must call container_pulse() meanwhile, or the pause lapses after a minute.
 */
bool source_read(struct source *source, struct entry_sink sink);

/* How many files or links that has named, and not handed over. */
long source_left_out(const struct source *source);
