/* A report for a program to read. Both forms end in a line end, and survive screen_escape(). */
#pragma once

#include "lib/base/json.h"

const char *document_json(struct arena *arena, json_object *report);
const char *document_yaml(struct arena *arena, json_object *report);
