/* Sealing with libcrypto. The bytes are the nonce, the tag, and then the cipher text. */
#include "lib/base/seal.h"

#include <limits.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/crypto.h"
#include "lib/base/random.h"

enum { NONCE = 12, TAG = 16, HEAD = NONCE + TAG };
enum direction { DECRYPT, ENCRYPT };

/* Encrypting writes the tag into `head`, and decrypting checks it. */
static bool run_cipher(enum direction direction, const char *key, unsigned char *head,
                       const unsigned char *from, size_t length, unsigned char *to)
{
    EVP_CIPHER_CTX *context = memory_checked(EVP_CIPHER_CTX_new());
    unsigned char bits[SHA256_DIGEST_LENGTH];
    int written;
    bool done = length <= INT_MAX && SHA256((const unsigned char *)key, strlen(key), bits) &&
                EVP_CipherInit_ex(context, EVP_aes_256_gcm(), NULL, bits, head, direction) &&
                (direction == ENCRYPT ||
                 EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG, head + NONCE)) &&
                EVP_CipherUpdate(context, to, &written, from, (int)length) &&
                EVP_CipherFinal_ex(context, to + written, &written) &&
                (direction == DECRYPT ||
                 EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, TAG, head + NONCE));

    EVP_CIPHER_CTX_free(context);
    return done;
}

const char *seal_text(struct arena *arena, const char *key, const char *text)
{
    size_t length = strlen(text);
    unsigned char *bytes = arena_alloc(arena, HEAD + length + 1);

    random_fill(bytes, NONCE);
    crypto_insist(
        run_cipher(ENCRYPT, key, bytes, (const unsigned char *)text, length, bytes + HEAD),
        "encrypt");
    return base64_encode(arena, bytes, HEAD + length);
}

const char *seal_open(struct arena *arena, const char *key, const char *sealed)
{
    size_t length;
    const unsigned char *bytes = (const unsigned char *)base64_decode(arena, sealed, &length);
    unsigned char head[HEAD];

    if (!bytes || length < HEAD)
        return NULL;
    unsigned char *text = arena_alloc(arena, length - HEAD + 1);
    memcpy(head, bytes, HEAD);
    return run_cipher(DECRYPT, key, head, bytes + HEAD, length - HEAD, text) ? (char *)text : NULL;
}
