/* New passwords. */
#include "t/unit/harness.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/password.h"

#define BYTES(text) text, sizeof(text) - 1

static const char *read_from(struct arena *arena, const char *bytes, size_t length,
                             struct error *error)
{
    FILE *stream = tmpfile();

    if (!stream)
        return "no file";
    expect(fwrite(bytes, 1, length, stream) == length && fseek(stream, 0, SEEK_SET) == 0);
    const char *password = password_read(arena, stream, error);
    expect(fclose(stream) == 0);
    return password;
}

TEST(a_password_is_one_line_however_it_was_saved)
{
    static const struct {
        const char *bytes;
        size_t length;
        const char *password;
    } rows[] = {
        {BYTES(" $é\\'\" "), " $é\\'\" "},
        {BYTES("word\n"), "word"},
        {BYTES("\xef\xbb\xbfword\r\n"), "word"},
        {BYTES("")},
        {BYTES("\n")},
        {BYTES("one\ntwo\n")},
        {BYTES("w\0o\0r\0d\0")},
        {BYTES("caf\xe9")},
    };

    array_each (row, rows) {
        const char *password = read_from(arena, row->bytes, row->length, error);
        about(row->bytes);
        expect(row->password ? text_equal(password, row->password) : !password);
    }
    expect(read_from(arena, text_format(arena, "%0469d\n", 0), 470, error));
    expect(!read_from(arena, text_format(arena, "%05000d", 0), 5000, error));
    expect_mention(error->text, "longer than 469");
}

TEST(a_password_that_is_made_up_has_every_sort_of_character)
{
    const char *password = password_make(arena);

    expect(text_matches(password, "^[A-Z][a-z]{4}-[2-9]{2}[a-z]{3}(-[a-z]{5}){3}$"));
    expect(!text_equal(password, password_make(arena)));
}
