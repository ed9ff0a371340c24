/* What the users of libcrypto share: a failure of it ends the process, so no caller checks. */
#pragma once

#include <stdbool.h>

/* `what` continues "libcrypto cannot". */
void crypto_insist(bool succeeded, const char *what);
