/*
 * All that a server sends for pods/exec: the handshake, the frames and the channels. The linker
 * puts the functions below in the place of libcurl's, so nothing is connected to.
 */
#include "t/fuzz/harness.h"

#include <poll.h>
#include <sys/param.h>

#include "lib/base/base64.h"
#include "lib/base/digest.h"
#include "lib/kube/exec.h"

#define KEY_HEADER "Sec-WebSocket-Key: "
#define PROOF_MARK "PROOF" /* in the input, for the answer to that random key */

static struct server {
    struct arena *arena;
    struct buffer *script;
    size_t sent, piece;
} server;

CURLcode connect_to_script(CURL *curl) __asm__("__wrap_curl_easy_perform");
CURLcode send_to_script(CURL *curl, const char *bytes, size_t length,
                        size_t *sent_r) __asm__("__wrap_curl_easy_send");
CURLcode receive_from_script(CURL *curl, void *bytes, size_t room,
                             size_t *length_r) __asm__("__wrap_curl_easy_recv");
int wait_for_script(struct pollfd *descriptors, nfds_t count, int timeout) __asm__("__wrap_poll");
int real_poll(struct pollfd *descriptors, nfds_t count, int timeout) __asm__("__real_poll");

CURLcode connect_to_script(CURL *curl)
{
    return CURLE_OK;
}

static void fill_in_proof(const char *key)
{
    struct arena *arena = server.arena;
    const char *mark = strstr(buffer_text(server.script), PROOF_MARK);
    const char *proof =
        digest_sha1_base64(arena, text_format(arena, "%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11",
                                              (int)strcspn(key, "\r"), key));

    if (!mark)
        return;
    struct buffer *filled = buffer_new(arena, server.script->length + strlen(proof));
    size_t before = (size_t)(mark - server.script->bytes), after = before + strlen(PROOF_MARK);
    buffer_append(filled, server.script->bytes, before);
    buffer_append(filled, proof, strlen(proof));
    buffer_append(filled, server.script->bytes + after, server.script->length - after);
    server.script = filled;
}

CURLcode send_to_script(CURL *curl, const char *bytes, size_t length, size_t *sent_r)
{
    if (server.sent == 0)
        fill_in_proof(strstr(bytes, KEY_HEADER) + strlen(KEY_HEADER));
    *sent_r = length;
    return CURLE_OK;
}

CURLcode receive_from_script(CURL *curl, void *bytes, size_t room, size_t *length_r)
{
    *length_r = MIN(MIN(room, server.piece), server.script->length - server.sent);
    memcpy(bytes, buffer_text(server.script) + server.sent, *length_r);
    server.sent += *length_r;
    return CURLE_OK;
}

/* A script has all of its bytes at hand, as TLS may, so to wait for it is to sleep in vain. */
int wait_for_script(struct pollfd *descriptors, nfds_t count, int timeout)
{
    require(!server.script);
    return real_poll(descriptors, count, timeout);
}

static const char *bytes_of(struct arena *arena, const struct buffer *stream)
{
    return base64_encode(arena, buffer_text(stream), stream->length);
}

/* NULL if it failed. */
static json_object *converse(struct arena *arena, const char *text, size_t length, size_t piece,
                             struct error *error)
{
    struct kube kube = {.access = json_build(arena, "{server: 'https://api.invalid'}")};
    struct exec_request request = {"n", "p", "c", json_build(arena, "['occ']"), "input", 60};
    struct exec_result result;

    server = (struct server){arena, buffer_new(arena, length), .piece = piece};
    buffer_append(server.script, text, length);
    if (!exec_run(arena, &kube, &request, &result, error)) {
        require(is_presentable(error));
        return NULL;
    }
    json_object *status = json_parse(arena, result.status->bytes, result.status->length, error);
    require(strstr(text, PROOF_MARK));
    require(result.output->length + result.errors->length + result.status->length < length);
    require(result.exit_code >= 0 && result.exit_code <= 255);
    require((result.exit_code == 0) == text_equal(json_text(status, "status"), "Success"));
    return json_build(arena, "[%d, %s, %s]", result.exit_code, bytes_of(arena, result.output),
                      bytes_of(arena, result.errors));
}

FUZZ(exec)
{
    require(json_equal(converse(arena, text, length, length, error),
                       converse(arena, text, length, piece_size(length), error)));
}
