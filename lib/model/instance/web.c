/* Reading and checking spec.ingress, but for its hosts. */
#include "lib/model/instance/web.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/kube/quantity.h"

enum { CHART_PORT = 8080, MOST_ROUTE_HOSTS = 16 };

#define LARGEST_UPLOAD 0x1p50

static bool is_address_or_range(const char *text)
{
    SCOPED_ARENA(arena);
    const char *slash = strchr(text, '/');
    bool is_ipv6 = strchr(text, ':');
    struct in6_addr parsed;
    long bits;

    if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, text_copy(arena, text, strcspn(text, "/")),
                  &parsed) != 1)
        return false;
    return !slash || (text_matches(slash, "^/[0-9]+$") && text_to_integer(slash + 1, &bits) &&
                      bits <= (is_ipv6 ? 128 : 32));
}

static bool check_proxies(json_object *spec, struct error *error)
{
    json_object *proxies = json_at(spec, "ingress.trustedProxies");

    json_each (proxy, proxies)
        if (!is_address_or_range(text_or(json_text(proxy, ""), "")))
            return refuse(error, REASON_INVALID_SPEC,
                          "spec.ingress.trustedProxies: \"%.60s\" is no address or range; give one "
                          "such as 10.0.0.0/8",
                          text_or(json_text(proxy, ""), ""));
    return !proxies || !json_at(spec, "settings.system.trusted_proxies") ||
           refuse(error, REASON_INVALID_SPEC,
                  "spec.ingress.trustedProxies and spec.settings.system.trusted_proxies set the "
                  "same; remove the second");
}

static bool check_upload_size(json_object *spec, struct error *error)
{
    if (!json_at(spec, "ingress.maxUploadSize"))
        return true;
    if (web_upload_bytes(spec) <= 0)
        return refuse(error, REASON_INVALID_SPEC,
                      "spec.ingress.maxUploadSize is no size; give one such as 16Gi");
    return !json_flag(spec, "helm.values.nginx.enabled", false) ||
           refuse(error, REASON_INVALID_SPEC,
                  "spec.ingress.maxUploadSize cannot reach nginx; remove it, and set "
                  "client_max_body_size in spec.helm.values.nginx.config.serverBlockCustom");
}

static bool check_gateway(json_object *spec, struct error *error)
{
    return !json_at(spec, "ingress.gateway") ||
           json_count(json_at(spec, "ingress.aliases")) < MOST_ROUTE_HOSTS ||
           refuse(error, REASON_INVALID_SPEC,
                  "spec.ingress.gateway makes an HTTPRoute, which takes %d names; give at most %d "
                  "in spec.ingress.aliases",
                  MOST_ROUTE_HOSTS, MOST_ROUTE_HOSTS - 1);
}

bool web_check(json_object *spec, struct error *error)
{
    return check_proxies(spec, error) && check_upload_size(spec, error) &&
           check_gateway(spec, error);
}

long web_service_port(json_object *spec)
{
    return json_integer(spec, "helm.values.service.port", CHART_PORT);
}

long web_upload_bytes(json_object *spec)
{
    return (long)fmin(quantity_bytes(json_spelling(spec, "ingress.maxUploadSize")), LARGEST_UPLOAD);
}

static bool has_https(json_object *spec)
{
    return json_at(spec, "ingress.host") && json_flag(spec, "ingress.tls.enabled", false);
}

bool web_is_sure_of_certificate(json_object *spec)
{
    return has_https(spec) &&
           (json_flag(spec, "ingress.tls.external", false) ||
            json_at(spec, "ingress.tls.secretName") || json_at(spec, "ingress.gateway"));
}

bool web_expects_certificate(json_object *spec)
{
    return has_https(spec) && !web_is_sure_of_certificate(spec);
}
