/*
 * Preloaded into the operator, it appends each text that is digested to the file $DIGEST_LOG, with
 * a zero byte after it. So seeding.py can work out the digests of a tenant's copies.
 */
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

unsigned char *SHA256(const unsigned char *text, size_t length, unsigned char *sum);

unsigned char *SHA256(const unsigned char *text, size_t length, unsigned char *sum)
{
    const char *path = getenv("DIGEST_LOG");
    int log = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    struct iovec entry[] = {{(void *)text, length}, {"", 1}};

    if (log < 0 || writev(log, entry, 2) != (ssize_t)length + 1 || close(log) != 0)
        abort();
    return EVP_Digest(text, length, sum, NULL, EVP_sha256(), NULL) ? sum : NULL;
}
