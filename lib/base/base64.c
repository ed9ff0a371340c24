/* Base64, from libcrypto. */
#include "lib/base/base64.h"

#include <limits.h>
#include <openssl/evp.h>
#include <string.h>

#include "lib/base/crypto.h"

const char *base64_encode(struct arena *arena, const void *bytes, size_t length)
{
    crypto_insist(length <= INT_MAX / 2, "encode that much");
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
