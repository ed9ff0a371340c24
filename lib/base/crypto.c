/* Digests, randomness and base64. */
#include "lib/base/crypto.h"

#include <limits.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/log.h"

static void insist(bool succeeded, const char *what)
{
    if (!succeeded) {
        log_error("libcrypto cannot %s; check the OpenSSL installation", what);
        abort();
    }
}

static const char *in_hex(struct arena *arena, const unsigned char *sum, size_t digits)
{
    char *hex = arena_alloc(arena, digits + 1);

    for (size_t i = 0; i < digits; i++)
        hex[i] = "0123456789abcdef"[i % 2 ? sum[i / 2] & 0xf : sum[i / 2] >> 4];
    return hex;
}

const char *digest_text(struct arena *arena, const char *text)
{
    enum { DIGITS = 32 };
    unsigned char sum[SHA256_DIGEST_LENGTH];

    insist(SHA256((const unsigned char *)text, strlen(text), sum), "compute SHA-256");
    return in_hex(arena, sum, DIGITS);
}

const char *digest_sha1_hex(struct arena *arena, const char *text)
{
    unsigned char sum[SHA_DIGEST_LENGTH];

    insist(SHA1((const unsigned char *)text, strlen(text), sum), "compute SHA-1");
    return in_hex(arena, sum, 2 * sizeof sum);
}

const char *digest_sha1_base64(struct arena *arena, const char *text)
{
    unsigned char sum[SHA_DIGEST_LENGTH];

    insist(SHA1((const unsigned char *)text, strlen(text), sum), "compute SHA-1");
    return base64_encode(arena, sum, sizeof sum);
}

void random_fill(void *bytes, size_t length)
{
    insist(length <= INT_MAX && RAND_bytes(bytes, (int)length) == 1, "make random bytes");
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

const char *base64_encode(struct arena *arena, const void *bytes, size_t length)
{
    insist(length <= INT_MAX / 2, "encode that much");
    unsigned char *text = arena_alloc(arena, (length + 2) / 3 * 4 + 1);
    EVP_EncodeBlock(text, bytes, (int)length);
    return (char *)text;
}

const char *base64_decode(struct arena *arena, const char *text, size_t *length_r)
{
    size_t size = strlen(text);
    int head = 0, tail = 0;

    /* libcrypto takes a dash for the end of a PEM block, and ignores the rest. */
    if (size > INT_MAX || strchr(text, '-'))
        return NULL;
    unsigned char *bytes = arena_alloc(arena, size + 1);
    EVP_ENCODE_CTX *context = memory_checked(EVP_ENCODE_CTX_new());
    EVP_DecodeInit(context);
    bool valid = EVP_DecodeUpdate(context, bytes, &head, (unsigned char *)text, (int)size) >= 0 &&
                 EVP_DecodeFinal(context, bytes + head, &tail) == 1;
    EVP_ENCODE_CTX_free(context);
    if (!valid)
        return NULL;
    if (length_r)
        *length_r = (size_t)head + (size_t)tail;
    return (char *)bytes;
}
