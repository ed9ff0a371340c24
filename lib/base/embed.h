/* Compiles a file of the source tree into the program as a string, so that none has to be found. */
#pragma once

#define EMBED_FILE(name, path)                       \
    __asm__(".pushsection .rodata\n" #name ":\n"     \
            ".incbin \"" SOURCE_ROOT "/" path "\"\n" \
            ".byte 0\n"                              \
            ".popsection");                          \
    extern const char name[] __attribute__((visibility("hidden")))
