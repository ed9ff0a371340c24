/* WebSocket over a raw libcurl connection, since most distributions build libcurl without it. */
#include "lib/kube/websocket.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <wslay/wslay.h>

#include "lib/base/base64.h"
#include "lib/base/buffer.h"
#include "lib/base/clock.h"
#include "lib/base/digest.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define HANDSHAKE_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" /* RFC 6455 */

#define STEP_SECONDS 0.2

enum { MAX_HANDSHAKE = 64 << 10, MAX_MESSAGE = 1 << 20, MAX_STEP = 64 << 10 };
enum { PING_SECONDS = 5, MUTE_SECONDS = 60 };

struct websocket {
    CURL *curl;
    struct transfer transfer;
    curl_socket_t descriptor;
    double deadline, next_ping;
    int unanswered; /* pings */
    const char *protocol;
    struct buffer *early; /* what arrived along with the handshake */
    wslay_event_context_ptr frames;

    websocket_receiver *receive;
    void *context;
    struct error *error;
    size_t read_in_step;
    bool has_spoken, ended, rejected;
    bool drained; /* wslay stops after any short read, when TLS may hold more than poll() sees */
};

static bool await(struct websocket *socket, short events, double until, struct error *error)
{
    struct pollfd ready = {socket->descriptor, events, 0};

    if (clock_steady() >= socket->deadline)
        return fail(error, "no answer in time");
    if (poll(&ready, 1, clock_milliseconds_until(fmin(until, socket->deadline))) < 0 &&
        errno != EINTR)
        return fail(error, "cannot wait for the connection: %s", strerror(errno));
    return true;
}

static bool send_all(struct websocket *socket, const char *text, struct error *error)
{
    for (size_t left = strlen(text), sent; left > 0; left -= sent, text += sent) {
        sent = 0;
        CURLcode code = curl_easy_send(socket->curl, text, left, &sent);
        if (code != CURLE_OK && code != CURLE_AGAIN)
            return fail(error, "cannot send: %s", curl_easy_strerror(code));
        if (code == CURLE_AGAIN && !await(socket, POLLOUT, INFINITY, error))
            return false;
    }
    return true;
}

static bool receive_more(struct websocket *socket, struct error *error)
{
    char chunk[4096];
    size_t length = 0;
    CURLcode code = curl_easy_recv(socket->curl, chunk, sizeof chunk, &length);

    if (code == CURLE_AGAIN)
        return await(socket, POLLIN, INFINITY, error);
    if (code != CURLE_OK || length == 0)
        return fail(error, "the connection closed during the handshake");
    return buffer_append(socket->early, chunk, length) || fail(error, "the handshake is too long");
}

static const char *header_value(struct arena *arena, const char *head, const char *name)
{
    const char *label = text_format(arena, "\r\n%s:", name), *found = strcasestr(head, label);

    if (!found)
        return NULL;
    found += strlen(label);
    return text_trim(arena, text_copy(arena, found, strcspn(found, "\r")));
}

static bool read_rejection(struct arena *arena, struct websocket *socket, const char *head,
                           long http_status, struct error *error)
{
    long length = 0;

    if (text_to_integer(header_value(arena, head, "Content-Length"), &length))
        while ((long)socket->early->length < length && receive_more(socket, error))
            continue;
    return transport_rejected(http_status, buffer_text(socket->early), error);
}

static const char *upgrade_request(struct arena *arena, json_object *access, const char *path,
                                   const char *key, const char *const *protocols)
{
    const char *host = transport_host(arena, access);
    const char *prefix = json_text(access, "server") + strlen("https://") + strlen(host);
    const char *token = json_text(access, "token"), *offer = *protocols;

    while (*++protocols)
        offer = text_format(arena, "%s, %s", offer, *protocols);
    return text_format(arena,
                       "GET %s%s HTTP/1.1\r\nHost: %s\r\n%s"
                       "User-Agent: " PACKAGE_NAME "/" PACKAGE_VERSION "\r\n"
                       "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                       "Sec-WebSocket-Key: %s\r\nSec-WebSocket-Protocol: %s\r\n\r\n",
                       prefix, path, host,
                       token ? text_format(arena, "Authorization: Bearer %s\r\n", token) : "", key,
                       offer);
}

static bool shake_hands(struct arena *arena, struct websocket *socket, struct kube *kube,
                        const char *const *protocols, struct error *error)
{
    unsigned char nonce[16];
    const char *end;
    long http_status;

    random_fill(nonce, sizeof nonce);
    const char *key = base64_encode(arena, nonce, sizeof nonce);
    if (!send_all(socket,
                  upgrade_request(arena, kube->access, socket->transfer.path, key, protocols),
                  error))
        return false;
    while (!(end = strstr(buffer_text(socket->early), "\r\n\r\n")))
        if (!receive_more(socket, error))
            return false;
    size_t length = (size_t)(end - socket->early->bytes) + strlen("\r\n\r\n");
    const char *head = text_copy(arena, socket->early->bytes, length);
    buffer_drop_front(socket->early, length);

    if (!text_matches(head, "^HTTP/1\\.[01] [0-9]{3}") ||
        !text_to_integer(text_copy(arena, head + strlen("HTTP/1.1 "), 3), &http_status))
        return fail(error, "the answer is not HTTP");
    kube->unauthorized |= http_status == HTTP_UNAUTHORIZED;
    if (http_status != HTTP_SWITCHING_PROTOCOLS)
        return read_rejection(arena, socket, head, http_status, error);
    socket->protocol = header_value(arena, head, "Sec-WebSocket-Protocol");
    const char *proof = digest_sha1_base64(arena, text_format(arena, "%s" HANDSHAKE_GUID, key));
    if (!text_equal(header_value(arena, head, "Sec-WebSocket-Accept"), proof) ||
        !text_is_among(socket->protocol, protocols))
        return fail(error, "the WebSocket handshake is wrong; check any proxy in between");
    return true;
}

static ssize_t stall(wslay_event_context_ptr frames, CURLcode code)
{
    wslay_event_set_error(frames,
                          code == CURLE_AGAIN ? WSLAY_ERR_WOULDBLOCK : WSLAY_ERR_CALLBACK_FAILURE);
    return -1;
}

static ssize_t on_read(wslay_event_context_ptr frames, uint8_t *bytes, size_t size, int flags,
                       void *context)
{
    struct websocket *socket = context;
    size_t length = MIN(size, socket->early->length);

    if (length > 0) {
        memcpy(bytes, socket->early->bytes, length);
        buffer_drop_front(socket->early, length);
        return (ssize_t)length;
    }
    socket->drained = socket->read_in_step < MAX_STEP;
    /* Stop reading from a server that never pauses once there is no point in going on. */
    if (!socket->drained || socket->rejected || clock_steady() >= socket->deadline)
        return stall(frames, CURLE_AGAIN);
    CURLcode code = curl_easy_recv(socket->curl, bytes, size, &length);
    if (code != CURLE_OK || length == 0) {
        socket->ended = code != CURLE_AGAIN;
        return stall(frames, CURLE_AGAIN);
    }
    socket->drained = false;
    socket->read_in_step += length;
    socket->next_ping = clock_steady() + PING_SECONDS;
    socket->unanswered = 0;
    return (ssize_t)length;
}

static ssize_t on_write(wslay_event_context_ptr frames, const uint8_t *bytes, size_t length,
                        int flags, void *context)
{
    struct websocket *socket = context;
    size_t sent = 0;
    CURLcode code = curl_easy_send(socket->curl, bytes, length, &sent);

    return code == CURLE_OK ? (ssize_t)sent : stall(frames, code);
}

static int on_mask(wslay_event_context_ptr frames, uint8_t *mask, size_t length, void *context)
{
    random_fill(mask, length);
    return 0;
}

static void on_message(wslay_event_context_ptr frames,
                       const struct wslay_event_on_msg_recv_arg *message, void *context)
{
    struct websocket *socket = context;

    if (message->opcode == WSLAY_BINARY_FRAME && !socket->rejected)
        socket->rejected =
            !socket->receive(socket->context, message->msg, message->msg_length, socket->error);
}

static void release_frames(void *frames)
{
    wslay_event_context_free(frames);
}

static struct websocket *connect_raw(struct arena *arena, json_object *access, struct error *error)
{
    struct websocket *socket = arena_alloc(arena, sizeof *socket);

    socket->curl = transport_new(arena);
    socket->transfer.path = "/";
    socket->early = buffer_new(arena, MAX_HANDSHAKE);
    if (!transport_prepare(arena, socket->curl, access, &socket->transfer, error))
        return NULL;
    CURLcode code = curl_easy_setopt(socket->curl, CURLOPT_CONNECT_ONLY, 1L);
    if (code == CURLE_OK)
        code = curl_easy_perform(socket->curl);
    if (code == CURLE_OK)
        code = curl_easy_getinfo(socket->curl, CURLINFO_ACTIVESOCKET, &socket->descriptor);
    return code == CURLE_OK || transport_failed(access, &socket->transfer, code, error) ? socket
                                                                                        : NULL;
}

struct websocket *websocket_open(struct arena *arena, struct kube *kube, const char *path,
                                 const char *const *protocols, double deadline, struct error *error)
{
    static const struct wslay_event_callbacks callbacks = {.recv_callback = on_read,
                                                           .send_callback = on_write,
                                                           .genmask_callback = on_mask,
                                                           .on_msg_recv_callback = on_message};
    struct websocket *socket = connect_raw(arena, kube->access, error);

    if (!socket)
        return NULL;
    socket->transfer.path = path;
    socket->deadline = deadline;
    if (!shake_hands(arena, socket, kube, protocols, error))
        return NULL;
    bool made = wslay_event_context_client_init(&socket->frames, &callbacks, socket) == 0;
    arena_keep(arena, memory_checked(made ? socket->frames : NULL), release_frames);
    wslay_event_config_set_max_recv_msg_length(socket->frames, MAX_MESSAGE);
    socket->next_ping = clock_steady() + PING_SECONDS;
    return socket;
}

const char *websocket_protocol(const struct websocket *socket)
{
    return socket->protocol;
}

static bool queue(struct websocket *socket, uint8_t opcode, const void *bytes, size_t length,
                  struct error *error)
{
    const struct wslay_event_msg message = {opcode, bytes, length};
    return wslay_event_queue_msg(socket->frames, &message) == 0 ||
           fail(error, "cannot queue a WebSocket message");
}

bool websocket_queue(struct websocket *socket, const void *message, size_t length,
                     struct error *error)
{
    socket->has_spoken = true;
    return queue(socket, WSLAY_BINARY_FRAME, message, length, error);
}

size_t websocket_backlog(const struct websocket *socket)
{
    return wslay_event_get_queued_msg_length(socket->frames);
}

void websocket_set_deadline(struct websocket *socket, double deadline)
{
    socket->deadline = deadline;
}

bool websocket_is_over(const struct websocket *socket)
{
    return socket->ended || !wslay_event_want_read(socket->frames);
}

/*
 * Only a silent server is pinged. One that has said all and closed would answer with a reset, and
 * that destroys what we have not yet read.
 */
static bool keep_alive(struct websocket *socket, struct error *error)
{
    /* A ping waits behind our messages, for as long as the other end takes to read those. */
    bool may_be_busy = socket->has_spoken && isinf(socket->deadline);

    if (clock_steady() < socket->next_ping)
        return true;
    socket->next_ping = clock_steady() + PING_SECONDS;
    if (++socket->unanswered > MUTE_SECONDS / PING_SECONDS && !may_be_busy)
        return fail(error, "the connection has been silent for %d s", MUTE_SECONDS);
    return queue(socket, WSLAY_PING, "", 0, error);
}

bool websocket_step(struct websocket *socket, websocket_receiver *receive, void *context,
                    struct error *error)
{
    short events = wslay_event_want_write(socket->frames) ? POLLIN | POLLOUT : POLLIN;

    socket->receive = receive;
    socket->context = context;
    socket->error = error;
    socket->read_in_step = 0;
    if (socket->drained && !await(socket, events, clock_steady() + STEP_SECONDS, error))
        return false;
    /* A failed send is not the end: the server may have said all and closed. */
    (void)wslay_event_send(socket->frames);
    if (wslay_event_recv(socket->frames) != 0)
        return fail(error, "the WebSocket stream is broken");
    return !socket->rejected && (websocket_is_over(socket) || keep_alive(socket, error));
}
