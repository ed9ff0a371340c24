/* A NextcloudCommand's arguments and output. */
#pragma once

#include "lib/base/json.h"
#include "lib/model/api/names.h"

/* On a command whose TTL equals the CRD's former default, and which is too new to have got that. */
#define ANNOTATION_OWN_TTL API_GROUP "/own-ttl"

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

/* Whether its TTL is the week that an earlier CRD stored in each command that had none. */
bool command_ttl_may_be_defaulted(json_object *command);

/* Whether there is proof that its author gave its TTL. `command` is whole. */
bool command_ttl_is_its_own(json_object *command);
