/* libcurl's multi interface on the default loop. */
#pragma once

#include <curl/curl.h>

#include "lib/base/arena.h"
#include "lib/base/error.h"

/* Called from the loop, with the handle already taken out, so it may start another transfer. */
typedef void http_finished(void *context, CURLcode code);

/* It dies with the arena; cancel every transfer before that. */
struct http *http_new(struct arena *arena, http_finished *finished);

bool http_start(struct http *http, CURL *curl, void *context, struct error *error);

/* Ends a transfer without calling back. Not from within one of libcurl's callbacks. */
void http_cancel(struct http *http, CURL *curl);
