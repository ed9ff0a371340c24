/*
 * A restore in place, which is also how an upgrade's step is rolled back. Its stages are in
 * backup_state.h. Functions that take a record edit it, and leave the saving to the caller.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/record.h"

enum { RESTORE_MOST_ATTEMPTS = 3 }; /* of copying, until a person is asked */

/* Whether Nextcloud is to have no pods, and nothing else is to be done to the instance. */
bool restore_holds_instance(const struct restore *restore);

/* Whether the instance starts from spec.restoreFrom, and has yet to get that data (origin.h). */
bool restore_awaits_first_data(const struct restore *restore);

/* Whether a volume claim that is gone is to be made anew. No pod of Nextcloud's can reach it then.
 */
bool restore_replaces_volumes(const struct restore *restore);

/* Whether it will not finish by itself, so that another may take its place. */
bool restore_has_run_aground(const struct restore *restore);

/* `request` is the NextcloudRestore. It takes over from one that has run aground. */
void restore_begin(struct record *record, json_object *request);
void restore_begin_rollback(struct record *record);

/*
 * Answers its request. If the data is no longer whole, the instance stays stopped, unless the
 * rollback that this restore has taken over from can go on.
 */
void restore_give_up(struct arena *arena, struct record *record, enum reason reason,
                     const char *message);

/* Ends one that is withdrawn, once the pin is back. */
void restore_withdraw(struct arena *arena, struct record *record);

/* The data has been touched, or may have been. */
void restore_note_damage(struct record *record);

/* `applied` is what the backup says had been done to its data, or NULL. */
void restore_note_copied(struct record *record, json_object *applied, time_t now);
void restore_finish(struct arena *arena, struct record *record);

/* What it is doing, in words and in percent. `task_percent` is that of its Job, if it has one. */
const char *restore_describe(const struct restore *restore);
long restore_percent(const struct restore *restore, long task_percent);

/* The fields of a NextcloudRestore's status that are known so far. */
json_object *restore_result(struct arena *arena, const struct restore *restore);

/* The instance's verdict, given the one that it would have without the restore. */
struct verdict restore_verdict(struct arena *arena, const struct record *record,
                               struct verdict otherwise, time_t now);

/* When that verdict changes by itself, or 0. */
time_t restore_patience_ends(const struct restore *restore);
