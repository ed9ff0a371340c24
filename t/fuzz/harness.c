/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, they are listed. */
#include "t/fuzz/harness.h"

#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TARGETS = 64 };

static struct target {
    const char *name;
    fuzz_function *function;
} targets[MAX_TARGETS], *chosen;

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

void fuzz_register(const char *name, fuzz_function *function)
{
    static size_t count;

    require(count < MAX_TARGETS);
    targets[count++] = (struct target){name, function};
}

_Noreturn void fuzz_fail(const char *file, int line, const char *requirement)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, requirement);
    abort();
}

bool is_utf8(const char *text)
{
    static iconv_t decoder;
    SCOPED_ARENA(arena);
    size_t left = strlen(text), room = 2 * left;
    char *in = (char *)text, *out = arena_alloc(arena, room);

    if (!decoder)
        decoder = iconv_open("UTF-16LE", "UTF-8");
    return iconv(decoder, &in, &left, &out, &room) == 0;
}

bool is_one_line(const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            return false;
    return is_utf8(text);
}

bool is_presentable(const struct error *error)
{
    return *error->text && is_one_line(error->text);
}

const char *next_line(struct arena *arena, const char **rest)
{
    const char *start = *rest, *end = strchrnul(start, '\n');

    *rest = end + (*end == '\n');
    return text_copy(arena, start, (size_t)(end - start));
}

size_t piece_size(size_t length)
{
    return 1 + length % 23;
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *name = getenv("FUZZ_TARGET");

    array_each (target, targets)
        if (text_equal(target->name, name))
            chosen = target;
    if (chosen)
        return 0;
    for (const struct target *target = targets; target->name; target++)
        puts(target->name);
    exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error = {0};

    chosen->function(arena, text_copy(arena, (const char *)bytes, length), length, &error);
    return 0;
}
