/* Randomness, from libcrypto. */
#include "lib/base/random.h"

#include <limits.h>
#include <openssl/rand.h>
#include <stdint.h>

#include "lib/base/crypto.h"

void random_fill(void *bytes, size_t length)
{
    crypto_insist(length <= INT_MAX && RAND_bytes(bytes, (int)length) == 1, "make random bytes");
}

double random_fraction(void)
{
    uint32_t number;

    random_fill(&number, sizeof number);
    return number / (UINT32_MAX + 1.0);
}

const char *random_text(struct arena *arena, size_t length)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    char *text = arena_alloc(arena, length + 1);

    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[(size_t)(random_fraction() * (sizeof alphabet - 1))];
    return text;
}
