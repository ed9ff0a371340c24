/* A blocking WebSocket client: libcurl for TLS, libwslay for frames, and our own handshake. */
#pragma once

#include "lib/kube/kube.h"

struct websocket;

/* Gets each whole message; returning false, with `error` set, ends the conversation. */
typedef bool websocket_receiver(void *context, const unsigned char *message, size_t length,
                                struct error *error);

/* `protocols` are offered best first. The connection closes with the arena. */
struct websocket *websocket_open(struct arena *arena, struct kube *kube, const char *path,
                                 const char *const *protocols, double deadline,
                                 struct error *error);
const char *websocket_protocol(const struct websocket *socket);

/* Queues a binary message for websocket_step() to send. */
bool websocket_queue(struct websocket *socket, const void *message, size_t length,
                     struct error *error);

/* The bytes that are queued and not yet sent. */
size_t websocket_backlog(const struct websocket *socket);

/*
 * Waits a moment at most, sends what it can, and receives a bounded amount. It fails at the
 * deadline or if the server is mute.
 */
bool websocket_step(struct websocket *socket, websocket_receiver *receive, void *context,
                    struct error *error);

/* INFINITY lifts it. */
void websocket_set_deadline(struct websocket *socket, double deadline);

/* Whether the server has closed. */
bool websocket_is_over(const struct websocket *socket);
