/* A NextcloudCommand's arguments and output. */
#pragma once

#include "lib/base/json.h"

/* Splits by a shell's quoting rules, and expands nothing. NULL if a quote is left open. */
json_object *command_split(struct arena *arena, const char *line);

/* spec.commands as lists of strings, without a leading "occ" or "php occ"; or a refusal. */
json_object *command_arguments(struct arena *arena, json_object *commands, struct error *error);

/* The arguments as one line that command_split() would read back. */
const char *command_line(struct arena *arena, json_object *arguments);

/* Output as valid text of at most `limit` bytes, ending in a mark if it was or had to be cut. */
const char *command_snippet(struct arena *arena, const char *bytes, size_t length, size_t limit,
                            bool was_cut);
bool command_snippet_is_cut(const char *snippet);

bool command_is_finished(json_object *command);
