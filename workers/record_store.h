/* Reading and saving an instance's record. Each save writes only the keys that have changed. */
#pragma once

#include "lib/model/instance/record.h"
#include "workers/store.h"

/* One that is absent is no failure: `record_r->object` is NULL. Refuses as record_parse() does. */
bool record_store_read(struct job *job, json_object *instance, enum freshness freshness,
                       struct record *record_r);

/* A compare-and-swap, which loses the race if anybody has written since. It makes a new one too. */
bool record_store_save(struct job *job, struct record *record);

/* For `done`, which one job alone writes: what a long step has achieved loses no race. */
bool record_store_save_done(struct job *job, struct record *record);
