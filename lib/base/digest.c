/* Digests, from libcrypto. */
#include "lib/base/digest.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/crypto.h"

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

    crypto_insist(SHA256((const unsigned char *)text, strlen(text), sum), "compute SHA-256");
    return in_hex(arena, sum, DIGITS);
}

const char *digest_hmac_sha256(struct arena *arena, const char *key, const char *text)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];

    crypto_insist(HMAC(EVP_sha256(), key, (int)strlen(key), (const unsigned char *)text,
                       strlen(text), sum, NULL),
                  "compute HMAC-SHA256");
    return in_hex(arena, sum, 2 * sizeof sum);
}

const char *digest_sha1_hex(struct arena *arena, const char *text)
{
    unsigned char sum[SHA_DIGEST_LENGTH];

    crypto_insist(SHA1((const unsigned char *)text, strlen(text), sum), "compute SHA-1");
    return in_hex(arena, sum, 2 * sizeof sum);
}

const char *digest_sha1_base64(struct arena *arena, const char *text)
{
    unsigned char sum[SHA_DIGEST_LENGTH];

    crypto_insist(SHA1((const unsigned char *)text, strlen(text), sum), "compute SHA-1");
    return base64_encode(arena, sum, sizeof sum);
}

struct digest_stream {
    EVP_MD_CTX *context;
};

static void free_context(void *context)
{
    EVP_MD_CTX_free(context);
}

struct digest_stream *digest_stream_new(struct arena *arena)
{
    struct digest_stream *stream = arena_alloc(arena, sizeof *stream);

    stream->context = arena_keep(arena, memory_checked(EVP_MD_CTX_new()), free_context);
    crypto_insist(EVP_DigestInit(stream->context, EVP_sha256()), "compute SHA-256");
    return stream;
}

void digest_stream_add(struct digest_stream *stream, const void *bytes, size_t length)
{
    crypto_insist(EVP_DigestUpdate(stream->context, bytes, length), "compute SHA-256");
}

const char *digest_stream_finish(struct arena *arena, struct digest_stream *stream)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];

    crypto_insist(EVP_DigestFinal(stream->context, sum, NULL), "compute SHA-256");
    return in_hex(arena, sum, 2 * sizeof sum);
}
