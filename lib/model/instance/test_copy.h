/* A test copy: an instance from a backup that sends nothing out. conf/test-copy.yaml says how. */
#pragma once

#include "lib/base/json.h"

/* That file, for the Job that applies it. */
json_object *test_copy_rules(struct arena *arena);

/* Lays those rules over an effective spec, and switches cron off. */
void test_copy_restrain(struct arena *arena, json_object *effective);
