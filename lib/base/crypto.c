/* Ending the process when libcrypto fails. */
#include "lib/base/crypto.h"

#include <stdlib.h>

#include "lib/base/log.h"

void crypto_insist(bool succeeded, const char *what)
{
    if (!succeeded) {
        log_error("libcrypto cannot %s; check the OpenSSL installation", what);
        abort();
    }
}
