/* Hosts, HTTPS, the Ingress or the route, and the proxies before them. */
#pragma once

#include "contrib/kubectl-nextcloud/from_values/translation.h"

void carry_hosts(struct translation *translation);
