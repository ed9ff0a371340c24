/* Fitting Apache into its pod's memory. */
#include "lib/model/instance/apache.h"

#include <math.h>
#include <sys/param.h>

#include "lib/base/text.h"
#include "lib/kube/quantity.h"
#include "lib/model/api/names.h"

enum {
    BYTES_PER_WORKER = 64 << 20,
    FEWEST_WORKERS = 16, /* a browser uploads five chunks at once, and Nextcloud calls itself */
    MOST_WORKERS = 150,  /* the image's own figure */

    USUAL_REPLICAS = 4,
    OTHER_CONNECTIONS = 20, /* cron, occ, backups and the superuser's reserve */
    FEWEST_CONNECTIONS = 200,
};

long apache_workers(json_object *effective)
{
    double limit =
        quantity_bytes(text_or(json_spelling(effective, "helm.values.resources.limits.memory"),
                               json_spelling(effective, "resources.limits.memory")));

    if (limit <= 0)
        return MOST_WORKERS;
    return (long)fmin(fmax(limit / BYTES_PER_WORKER, FEWEST_WORKERS), MOST_WORKERS);
}

long apache_database_connections(json_object *effective)
{
    long replicas = MAX(json_integer(effective, "replicas", 1), USUAL_REPLICAS);
    long connections = FEWEST_CONNECTIONS;

    while (connections < apache_workers(effective) * replicas + OTHER_CONNECTIONS)
        connections *= 2;
    return connections;
}

/* Apache reads a module's own file before ours, which would override it. */
static bool brings_own_workers(json_object *effective)
{
    json_each (mount, json_at(effective, "helm.values.nextcloud.extraVolumeMounts"))
        if (text_matches(json_text(mount, "mountPath"), "^/etc/apache2/mods-[a-z]+/mpm_"))
            return true;
    return false;
}

void apache_add_values(json_object *values, json_object *effective)
{
    SCOPED_ARENA(arena);

    if (brings_own_workers(effective))
        return;
    /* An idle connection from the Ingress would keep a worker from everybody else. */
    const char *text =
        text_format(arena, "MaxRequestWorkers %ld\nKeepAlive Off\n", apache_workers(effective));

    /* As an annotation, the file changes with the release and at no other time. */
    json_put(values, "podAnnotations",
             json_merge(arena, json_at(values, "podAnnotations"),
                        json_build(arena, "{%s: %s}", ANNOTATION_APACHE, text)));
    json_append(json_at(values, "nextcloud.extraVolumes"),
                json_build(arena,
                           "{name: 'operator-apache', downwardAPI: {items: ["
                           "   {path: 'apache.conf', fieldRef: {fieldPath: %s}}]}}",
                           "metadata.annotations['" ANNOTATION_APACHE "']"));
    json_append(json_at(values, "nextcloud.extraVolumeMounts"),
                json_build(arena,
                           "{name: 'operator-apache', subPath: 'apache.conf', readOnly: true,"
                           " mountPath: '/etc/apache2/conf-enabled/00-operator.conf'}"));
    /* The probe queues for a worker too, and a busy pod is not a dead one. */
    json_set(values, "livenessProbe.timeoutSeconds", json_build(arena, "%d", 30));
}
