/* Builders for an instance's Secrets, volumes, servers and Ingress. */
#include "lib/model/instance/parts/parts.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/embed.h"
#include "lib/base/json_tree.h"
#include "lib/base/random.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/start_script.h"
#include "lib/model/instance/record.h"

enum { PASSWORD_LENGTH = 32, POSTGRESQL_PORT = 5432, REDIS_PORT = 6379, CHART_PORT = 8080 };

EMBED_FILE(retry_install, "conf/retry-install.sh");

struct address part_address(struct arena *arena, json_object *instance, const char *part)
{
    const char *name = object_name(instance);
    return (struct address){object_namespace(instance), part ? part_name(arena, name, part) : name};
}

json_object *part_new(struct arena *arena, enum kind kind, json_object *instance, const char *part)
{
    json_object *object = kind_new_object(arena, kind, part_address(arena, instance, part));

    object_set_label(object, LABEL_INSTANCE, object_name(instance));
    return object;
}

json_object *part_secret(struct arena *arena, json_object *instance, const char *part,
                         json_object *values)
{
    json_object *secret = part_new(arena, KIND_SECRET, instance, part);
    json_object *data = json_build(arena, "{}");

    json_each_member (value, values) {
        const char *text = json_text(value.value, "");
        json_put(data, value.key, json_string(arena, base64_encode(arena, text, strlen(text))));
    }
    json_put(secret, "data", data);
    return secret;
}

static bool is_postgresql(const char *part)
{
    return text_equal(part, PART_POSTGRESQL);
}

static int port_of(const char *part)
{
    return is_postgresql(part) ? POSTGRESQL_PORT : REDIS_PORT;
}

json_object *part_generated_secret(struct arena *arena, json_object *instance, const char *part)
{
    const char *password = random_text(arena, PASSWORD_LENGTH);
    const char *host = part_address(arena, instance, part).name;

    if (text_equal(part, PART_INITIAL_ADMIN)) {
        /* A name that no tenant would pick for an admin of their own. */
        const char *name = text_format(arena, "admin-%s", random_text(arena, 6));
        json_object *secret =
            part_secret(arena, instance, part,
                        json_build(arena, "{username: %s, password: %s}", name, password));
        object_set_annotation(secret, ANNOTATION_SALT, random_text(arena, PASSWORD_LENGTH));
        return secret;
    }
    json_object *values =
        is_postgresql(part)
            ? json_build(arena, "{address: %s, name: 'nextcloud', user: 'nextcloud', password: %s}",
                         text_format(arena, "%s:%d", host, port_of(part)), password)
            : json_build(arena, "{serverHost: %s, serverPort: %s, password: %s}", host,
                         text_format(arena, "%d", port_of(part)), password);
    return part_secret(arena, instance, part, values);
}

json_object *part_volume_claim(struct arena *arena, json_object *instance, const char *part,
                               const char *size, const char *storage_class, const char *access_mode)
{
    json_object *claim = part_new(arena, KIND_VOLUME_CLAIM, instance, part);

    json_put(claim, "spec",
             json_build(arena,
                        "{accessModes: [%s], storageClassName: %s,"
                        " resources: {requests: {storage: %s}}}",
                        access_mode, text_equal(storage_class, "-") ? "" : storage_class, size));
    return claim;
}

static json_object *server_labels(struct arena *arena, json_object *instance, const char *part)
{
    return json_build(arena, "{%s: %s, app.kubernetes.io/component: %s}", LABEL_INSTANCE,
                      object_name(instance), is_postgresql(part) ? "database" : "redis");
}

static json_object *from_secret(struct arena *arena, const char *variable, const char *secret,
                                const char *key)
{
    return json_build(arena, "{name: %s, valueFrom: {secretKeyRef: {name: %s, key: %s}}}", variable,
                      secret, key);
}

/* The probe goes over TCP, because the server that sets up a new database listens only locally. */
static json_object *postgresql_pod(struct arena *arena, const char *name, const char *image)
{
    json_object *probe =
        json_build(arena, "{exec: {command: ['pg_isready', '-q', '-h', '127.0.0.1',"
                          " '-U', 'nextcloud']}, timeoutSeconds: 5}");

    return json_build(
        arena,
        "{automountServiceAccountToken: false, enableServiceLinks: false,"
        " volumes: [{name: 'data', persistentVolumeClaim: {claimName: %s}}],"
        " containers: [{name: 'postgresql', image: %s,"
        "   env: [{name: 'PGDATA', value: '/var/lib/postgresql/data/pgdata'}, %p, %p, %p],"
        "   volumeMounts: [{name: 'data', mountPath: '/var/lib/postgresql/data'}],"
        "   resources: {requests: {cpu: '25m', memory: '128Mi'}},"
        "   startupProbe: %p, readinessProbe: %p}]}",
        name, image, from_secret(arena, "POSTGRES_DB", name, "name"),
        from_secret(arena, "POSTGRES_USER", name, "user"),
        from_secret(arena, "POSTGRES_PASSWORD", name, "password"),
        json_merge(arena, probe, json_build(arena, "{periodSeconds: 1, failureThreshold: 3600}")),
        json_merge(arena, probe, json_build(arena, "{periodSeconds: 5}")));
}

/* It holds sessions and locks, which need not outlive it. Its password goes by stdin. */
static json_object *redis_pod(struct arena *arena, const char *name, const char *image)
{
    return json_build(
        arena,
        "{automountServiceAccountToken: false, enableServiceLinks: false,"
        " securityContext: {runAsUser: 999, runAsGroup: 999, runAsNonRoot: true},"
        " containers: [{name: 'redis', image: %s, command: ['sh', '-c', %s], env: [%p],"
        "   resources: {requests: {cpu: '10m', memory: '32Mi'}},"
        "   readinessProbe: {tcpSocket: {port: %d}, periodSeconds: 2}}]}",
        image, "exec redis-server - <<END\nsave \"\"\nrequirepass $REDIS_PASSWORD\nEND\n",
        from_secret(arena, "REDIS_PASSWORD", name, "password"), REDIS_PORT);
}

json_object *part_server(struct arena *arena, json_object *instance, const char *part,
                         const char *image, bool running)
{
    json_object *server = part_new(arena, KIND_STATEFUL_SET, instance, part);
    json_object *labels = server_labels(arena, instance, part);
    const char *name = object_name(server);

    json_put(server, "spec",
             json_build(arena,
                        "{replicas: %d, serviceName: %s, selector: {matchLabels: %p},"
                        " template: {metadata: {labels: %p}, spec: %p}}",
                        running, name, labels, labels,
                        (is_postgresql(part) ? postgresql_pod : redis_pod)(arena, name, image)));
    return server;
}

json_object *part_server_service(struct arena *arena, json_object *instance, const char *part)
{
    json_object *service = part_new(arena, KIND_SERVICE, instance, part);

    json_put(service, "spec",
             json_build(arena, "{selector: %p, ports: [{name: %s, port: %d}]}",
                        server_labels(arena, instance, part), part, port_of(part)));
    return service;
}

json_object *part_start_script(struct arena *arena, json_object *instance, json_object *effective,
                               json_object *record)
{
    json_object *applied = record_get(arena, record, "applied");
    json_object *released = record_get(arena, record, "released");
    json_object *apps =
        apps_with_oidc(arena, apps_declared(arena, effective), json_at(effective, "oidc"));
    const char *script = start_script_build(arena, apps, json_at(effective, "settings.system"),
                                            &(struct occ_done){.keys = json_at(applied, "keys")});

    if (json_flag(released, "retriesInstall", false) && !json_flag(applied, "installed", false))
        script = text_format(arena, "release=%s\n%s%s", json_text(released, "digest"),
                             retry_install, script);
    return json_merge(arena, part_new(arena, KIND_CONFIG_MAP, instance, PART_START_SCRIPT),
                      json_build(arena, "{data: {start.sh: %s}}", script));
}

static bool asks_cert_manager(json_object *ingress)
{
    return object_annotation(ingress, "cert-manager.io/issuer") ||
           object_annotation(ingress, "cert-manager.io/cluster-issuer") ||
           object_annotation(ingress, "kubernetes.io/tls-acme");
}

json_object *part_ingress(struct arena *arena, json_object *instance, json_object *effective)
{
    json_object *ingress = part_new(arena, KIND_INGRESS, instance, NULL);
    const char *host = json_text(effective, "ingress.host");
    const char *certificate =
        json_at(effective, "ingress.tls.secretName") ? PART_COPY("tls") : PART_TLS;

    json_set(ingress, "metadata.annotations", json_at(effective, "ingress.annotations"));
    json_put(ingress, "spec",
             json_build(arena,
                        "{ingressClassName: %s, rules: [{host: %s, http: {paths: [{"
                        "   path: '/', pathType: 'Prefix',"
                        "   backend: {service: {name: %s, port: {number: %ld}}}}]}}]}",
                        json_text(effective, "ingress.className"), host, object_name(instance),
                        json_integer(effective, "helm.values.service.port", CHART_PORT)));
    /* cert-manager issues only what an Ingress names, and people still come by HTTP meanwhile. */
    bool ordering =
        json_flag(effective, "ingress.tls.postponed", false) && asks_cert_manager(ingress);
    if (ordering)
        object_set_annotation(ingress, "nginx.ingress.kubernetes.io/ssl-redirect", "false");
    if (ordering || (json_flag(effective, "ingress.tls.enabled", false) &&
                     !json_flag(effective, "ingress.tls.external", false)))
        json_set(ingress, "spec.tls",
                 json_build(arena, "[{hosts: [%s], secretName: %s}]", host,
                            part_address(arena, instance, certificate).name));
    return ingress;
}

json_object *part_release_rights(struct arena *arena, json_object *instance)
{
    return json_merge(
        arena, part_new(arena, KIND_ROLE_BINDING, instance, PART_RELEASE_RIGHTS),
        json_build(
            arena,
            "{roleRef: {apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: %s},"
            " subjects: [{kind: 'ServiceAccount', name: %s, namespace: %s}]}",
            RELEASE_ACCOUNT, RELEASE_ACCOUNT, object_namespace(instance)));
}
