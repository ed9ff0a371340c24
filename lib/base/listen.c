/* Opening a listening socket. No name is looked up, so it never blocks. */
#include "lib/base/listen.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/text.h"

static void release_address(void *found)
{
    freeaddrinfo(found);
}

/* `everywhere` is the host that an empty one stands for. NULL if it is no address. */
static const struct addrinfo *resolve(struct arena *arena, const char *address,
                                      const char *everywhere)
{
    static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                            .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    long port;

    if (!text_matches(address, "^(|localhost|[0-9]+(\\.[0-9]+){3}|\\[[0-9a-fA-F:.]+]):[0-9]+$"))
        return NULL;
    const char *colon = strrchr(address, ':');
    size_t bracket = *address == '[';
    const char *host = text_copy(arena, address + bracket, (size_t)(colon - address) - 2 * bracket);
    if (!*host)
        host = everywhere;
    else if (text_equal(host, "localhost"))
        host = "127.0.0.1";
    if (!text_to_integer(colon + 1, &port) || port < 1 || port > UINT16_MAX ||
        getaddrinfo(host, colon + 1, &numeric, &found) != 0)
        return NULL;
    return arena_keep(arena, found, release_address);
}

bool listen_address_is_valid(const char *address)
{
    SCOPED_ARENA(arena);
    return resolve(arena, address, "0.0.0.0");
}

bool listen_address_is_loopback(const char *address)
{
    return text_matches(address, "^(localhost:|127\\.|\\[::1]:)");
}

/* Sets errno. */
static int open_socket(const struct addrinfo *address)
{
    const int yes = 1, no = 0;

    errno = EINVAL;
    int made =
        address ? socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0) : -1;
    if (made < 0)
        return -1;
    if (setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        (address->ai_family != AF_INET6 ||
         setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no) == 0) &&
        bind(made, address->ai_addr, address->ai_addrlen) == 0 && listen(made, SOMAXCONN) == 0)
        return made;
    int cause = errno;
    close(made);
    errno = cause;
    return -1;
}

int listen_on(const char *address, struct error *error)
{
    SCOPED_ARENA(arena);
    int made = open_socket(resolve(arena, address, "::"));

    if (made < 0 && errno == EAFNOSUPPORT)
        made = open_socket(resolve(arena, address, "0.0.0.0"));
    if (made < 0)
        error_set(error, NO_REASON, "cannot listen on %s: %s", address, strerror(errno));
    return made;
}
