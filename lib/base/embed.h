/* Compiles a file of the source tree into the program as a string, so that none has to be found. */
#pragma once

#include "lib/base/json.h"

#define EMBED_FILE(name, path)                       \
    __asm__(".pushsection .rodata\n" #name ":\n"     \
            ".incbin \"" SOURCE_ROOT "/" path "\"\n" \
            ".byte 0\n"                              \
            ".popsection");                          \
    extern const char name[] __attribute__((visibility("hidden")))

/* A YAML file that is compiled in, and so is known to be sound. It is parsed once, then copied. */
json_object *embed_read_yaml(struct arena *arena, const char *text);
