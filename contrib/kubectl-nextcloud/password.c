/* Making up a password, and reading one. */
#include "contrib/kubectl-nextcloud/password.h"

#include <errno.h>
#include <string.h>

#include "lib/base/random.h"
#include "lib/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LONGEST_PASSWORD = 469 }; /* that Nextcloud takes */

/* Without the characters that are confused when a password is read out or typed off. */
const char *password_make(struct arena *arena)
{
    char *password = text_format(arena, "Aaaaa-99aaa-aaaaa-aaaaa-aaaaa");

    for (char *place = password; *place; place++) {
        const char *choices = *place == 'A'   ? "ABCDEFGHJKMNPQRSTUVWXYZ"
                              : *place == 'a' ? "abcdefghjkmnpqrstuvwxyz"
                              : *place == '9' ? "23456789"
                                              : "-";
        *place = choices[(size_t)(random_fraction() * (double)strlen(choices))];
    }
    return password;
}

const char *password_read(struct arena *arena, FILE *stream, struct error *error)
{
    char bytes[2 * LONGEST_PASSWORD] = "";
    size_t length = fread(bytes, 1, sizeof bytes - 1, stream);
    size_t start = text_starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;

    while (length > start && (bytes[length - 1] == '\n' || bytes[length - 1] == '\r'))
        length--;
    const char *password = text_copy(arena, bytes + start, length - start);
    bool is_text = strlen(password) == length - start;
    for (const char *rest = password; is_text && *rest;)
        is_text = text_next_character(&rest) >= ' ';

    if (ferror(stream))
        error_set(error, NO_REASON, "cannot read the password: %s", strerror(errno));
    else if (length - start > LONGEST_PASSWORD || !feof(stream))
        error_set(error, NO_REASON, "the password is longer than %d bytes; give a shorter one",
                  LONGEST_PASSWORD);
    else if (!*password || !is_text)
        error_set(error, NO_REASON, "the input holds no password; give one line of UTF-8");
    else
        return password;
    return NULL;
}
