/*
 * What a fuzz target is written with. FUZZ(name) { ... } declares and registers one, whose seeds
 * are in t/fuzz/seeds/NAME. It gets an `arena`, an `error`, and the input as `length` bytes at
 * `text`, followed by a NUL. A broken requirement ends the process, and libFuzzer keeps the input.
 */
#pragma once

#include <string.h>

#include "lib/base/json.h"
#include "lib/base/text.h"

typedef void fuzz_function(struct arena *arena, const char *text, size_t length,
                           struct error *error);
void fuzz_register(const char *name, fuzz_function *function);

#define FUZZ(name)                                                                \
    static fuzz_function fuzz_##name;                                             \
    __attribute__((constructor)) static void register_##name(void)                \
    {                                                                             \
        fuzz_register(#name, fuzz_##name);                                        \
    }                                                                             \
    static void fuzz_##name(struct arena *arena, const char *text, size_t length, \
                            struct error *error)

_Noreturn void fuzz_fail(const char *file, int line, const char *requirement);
#define require(truth) ((truth) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #truth))

/* By the C library's decoder, not ours. */
bool is_utf8(const char *text);
bool is_one_line(const char *text);

/* Whether an error can go into a log and a status as it is. */
bool is_presentable(const struct error *error);

/* For input of several fields: a copy of its next line, which is "" once there is none. */
const char *next_line(struct arena *arena, const char **rest);

/* How many bytes arrive at a time, in the run that gets its input in pieces. */
size_t piece_size(size_t length);
