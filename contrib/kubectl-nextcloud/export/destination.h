/*
 * Where an archive goes: standard output for "-", else a private file that gets its name only once
 * it is whole. Errors name the file.
 */
#pragma once

#include "lib/kube/exec_stream.h"

struct destination;

/* Refuses a file that exists. `pulse` beats while a pipe is full. An unfinished file goes with the
 * arena. */
struct destination *destination_open(struct arena *arena, const char *path, struct exec_pulse pulse,
                                     struct error *error);
bool destination_check_room(const struct destination *destination, long bytes, struct error *error);
bool destination_write(struct destination *destination, const char *bytes, size_t length,
                       struct error *error);
bool destination_finish(struct destination *destination, struct error *error);
