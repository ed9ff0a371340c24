/*
 * The file /var/www/.htaccess, one folder above Nextcloud's own. Apache reads it for each request,
 * so what it says needs no restart and works behind any proxy. No other web server reads it.
 */
#pragma once

#include <stdbool.h>

#include "lib/base/arena.h"

struct htaccess_facts {
    bool has_https, has_certificate;
    long apache_limit, php_limit; /* on a request, in bytes; 0 leaves the pod's own */
};

const char *htaccess_build(struct arena *arena, const struct htaccess_facts *facts);

/* The PHP that it runs before each request, as /var/www/.operator.php. */
const char *htaccess_prelude(void);
