/* Base64, digests and random text, against published vectors. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/digest.h"
#include "lib/base/random.h"

TEST(base64_as_in_rfc_4648)
{
    static const struct example rows[] = {
        {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}};

    array_each (row, rows) {
        size_t length = 99;
        expect_text(base64_encode(arena, row->given, strlen(row->given)), row->expected);
        expect_text(base64_decode(arena, row->expected, &length), row->given);
        expect_number(length, strlen(row->given));
    }
}

TEST(what_is_not_base64)
{
    static const char *const bad[] = {"Z", "Zg=", "Zm9v!", "Zm9v-Zm9v", "Zg==Zg==", "Zm_v"};

    array_each (text, bad) {
        about(*text);
        expect_text(base64_decode(arena, *text, NULL), NULL);
    }
}

TEST(digests)
{
    expect_text(digest_text(arena, "abc"), "ba7816bf8f01cfea414140de5dae2223");
    /* The handshake in RFC 6455. */
    expect_text(
        digest_sha1_base64(arena, "dGhlIHNhbXBsZSBub25jZQ==258EAFA5-E914-47DA-95CA-C5AB0DC85B11"),
        "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
}

TEST(random_text_is_safe_in_a_name)
{
    expect(text_matches(random_text(arena, 200), "^[a-z0-9]{200}$"));
    expect(!text_equal(random_text(arena, 32), random_text(arena, 32)));
}
