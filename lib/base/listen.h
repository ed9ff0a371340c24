/* Addresses to listen on: 127.0.0.1:9090, localhost:9090, [::1]:9090, or :9090 for all. */
#pragma once

#include "lib/base/error.h"

bool listen_address_is_valid(const char *address);
bool listen_address_is_loopback(const char *address); /* of a valid one */

/* A listening socket that does not block, which the caller closes; -1 on failure. */
int listen_on(const char *address, struct error *error);
