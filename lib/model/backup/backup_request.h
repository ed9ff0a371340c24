/*
 * A NextcloudBackup or a NextcloudRestore. Its own job finds its instance, and marks it as seen.
 * The instance's backup job then takes it into the record, and leaves the answer there.
 */
#pragma once

#include "lib/kube/object.h"
#include "lib/model/api/names.h"
#include "lib/model/api/phase.h"
#include "lib/model/instance/record.h"

/* Its own UID, once it has been seen. One that comes back with a restored cluster has another. */
#define ANNOTATION_SEEN_AS API_GROUP "/seen-as"

/* Refuses one that may have been carried out before. */
bool backup_request_check_is_new(json_object *request, struct error *error);

/* Whether it waits for this instance, and comes from a namespace that has a say in it. */
bool backup_request_waits_for(json_object *request, json_object *instance,
                              const struct record *record);

/* Whether the record may take another. `served` is the one that it names, or NULL if that is gone.
 */
bool backup_request_has_room(const struct record *record, json_object *served);

void backup_request_take(struct record *record, json_object *request);

/* Does nothing unless a request is waiting for its answer. REASON_SUCCEEDED is the good one. */
void backup_request_answer(struct record *record, enum reason reason, const char *message,
                           json_object *result);
