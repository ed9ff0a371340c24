/* The table of the chart's values. values_clashes.c has the rules that look into one. */
#include "lib/model/instance/helm_values/chart_values.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/base/yaml.h"

#define USE_ADMIN "use spec.admin.credentialsSecret"
#define USE_DATABASE "use spec.database, with its type and credentialsSecret"
#define KEEP_PORT "remove it, since Nextcloud may use port 80 without root; set service.port"
#define MARK_THE_CLAIM "the operator makes the volume claim; put them on INSTANCE-nextcloud"

#define PROBE(enabled, delay, failures)                                                      \
    "{enabled: " #enabled ", initialDelaySeconds: " #delay ", periodSeconds: 10,"            \
    " timeoutSeconds: 5, failureThreshold: " #failures ", successThreshold: 1}",             \
        .keys = "enabled initialDelaySeconds periodSeconds timeoutSeconds failureThreshold " \
                "successThreshold"

const struct chart_value chart_values[] = {
    /* Names, and the number of pods. */
    {"nameOverride", VALUE_RESERVED, NULL, "remove it; all is named after the instance"},
    {"fullnameOverride", VALUE_RESERVED, NULL, "remove it; all is named after the instance"},
    {"replicaCount", VALUE_RESERVED, "1", "use spec.replicas"},
    {"hpa", VALUE_RESERVED, NULL, "use spec.replicas", .is_feature = true},
    {"nextcloud.strategy", VALUE_REFUSED, "{type: Recreate}",
     "remove it; old pods would go on running on upgraded data"},

    /* The image. */
    {"global.image.registry"},
    {"global.security.allowInsecureImages", VALUE_YIELDS, "true"},
    {"image.registry", VALUE_PASSES, "docker.io"},
    {"image.repository", VALUE_PASSES, "library/nextcloud"},
    {"image.flavor", VALUE_YIELDS, "apache"},
    {"image.tag"},
    {"image.pullPolicy", VALUE_PASSES, "IfNotPresent"},
    {"image.pullSecrets", VALUE_PASSES, "[]"},

    /* Hosts. */
    {"nextcloud.host", VALUE_RESERVED, "nextcloud.kube.home", "use spec.ingress.host"},
    {"nextcloud.trustedDomains", VALUE_REFUSED, "[]",
     "use spec.ingress.host and spec.ingress.aliases"},
    {"ingress", VALUE_RESERVED, NULL, "use spec.ingress", .is_feature = true},
    {"httpRoute", VALUE_REFUSED, NULL, "use spec.ingress.gateway", .is_feature = true},
    {"phpClientHttpsFix.enabled", VALUE_PASSES, "false"},
    {"phpClientHttpsFix.protocol", VALUE_PASSES, "https"},
    {"nextcloud.containerPort", VALUE_REFUSED, "80", KEEP_PORT},
    {"service", .keys = "loadBalancerIP nodePort sessionAffinity ipFamilyPolicy"},
    {"service.type", VALUE_PASSES, "ClusterIP"},
    {"service.port", VALUE_PASSES, "8080"},
    {"service.annotations", VALUE_PASSES, "{}"},
    {"service.sessionAffinityConfig", VALUE_PASSES, "{}"},
    {"service.ipFamilies", VALUE_PASSES, "[]"},

    /* Logins and servers. The chart would read most of these from a Secret that is ours. */
    {"nextcloud.username", VALUE_REFUSED, NULL, USE_ADMIN},
    {"nextcloud.password", VALUE_REFUSED, "changeme", USE_ADMIN},
    {"nextcloud.existingSecret", VALUE_RESERVED, NULL, USE_ADMIN, .is_feature = true},
    {"nextcloud.mail", VALUE_REFUSED, NULL, "use spec.mail.credentialsSecret", .is_feature = true},
    {"nextcloud.objectStore.s3", VALUE_REFUSED, NULL, "use spec.s3.credentialsSecret",
     .is_feature = true},
    {"nextcloud.objectStore.swift",
     .keys = "enabled user project url region service container autoCreate", .is_feature = true},
    {"internalDatabase.enabled", VALUE_REFUSED, NULL, "use spec.database.type"},
    {"internalDatabase.name", VALUE_YIELDS, "nextcloud"},
    {"externalDatabase", VALUE_REFUSED, NULL, USE_DATABASE},
    {"mariadb", VALUE_REFUSED, NULL, USE_DATABASE, .is_feature = true},
    {"postgresql", VALUE_REFUSED, NULL, "use spec.database.managed", .is_feature = true},
    {"redis", VALUE_REFUSED, NULL, "use spec.redis.enabled", .is_feature = true},
    {"externalRedis", VALUE_REFUSED, NULL, "use spec.redis.credentialsSecret", .is_feature = true},
    {"collabora", VALUE_REFUSED, NULL,
     "run Collabora by itself, and name it in spec.apps.richdocuments.wopiUrl", .is_feature = true},
    {"nextcloud.mariaDbInitContainer", .only_with = "mariadb.enabled"},
    {"nextcloud.postgreSqlInitContainer", .only_with = "postgresql.enabled"},
    {"nextcloud.redisInitContainer", .only_with = "redis.enabled"},

    /* Volumes. Only a volume that a database server needs leaves `enabled` unmoved. */
    {"persistence.enabled", VALUE_MOVES, "false",
     "remove it, or set spec.database.type to sqlite; each new pod would install again"},
    {"persistence.size", VALUE_MOVES, "8Gi", "use spec.persistence.size"},
    {"persistence.storageClass", VALUE_MOVES, NULL, "use spec.persistence.storageClass"},
    {"persistence.accessMode", VALUE_MOVES, "ReadWriteOnce", "use spec.persistence.accessMode"},
    {"persistence.annotations", VALUE_REFUSED, "{}", MARK_THE_CLAIM},
    {"persistence.labels", VALUE_REFUSED, "{}", MARK_THE_CLAIM},
    {"persistence.existingClaim"},
    {"persistence.hostPath"},
    {"persistence.subPath"},
    {"persistence.nextcloudData", .is_feature = true,
     .keys = "enabled hostPath subPath labels annotations storageClass existingClaim accessMode "
             "size"},
    {"nextcloud.persistence.subPath"},
    {"nextcloud.datadir", VALUE_YIELDS, "/var/www/html/data"},

    /* What goes into Nextcloud's container. */
    {"nextcloud.update", VALUE_YIELDS, "0"},
    {"nextcloud.extraEnv", VALUE_PASSES, "[]"},
    {"nextcloud.configs", VALUE_PASSES, "{}"},
    {"nextcloud.defaultConfigs", VALUE_PASSES, "{}"},
    {"nextcloud.phpConfigs", VALUE_PASSES, "{}"},
    {"nextcloud.openmetrics.allowedClients", VALUE_PASSES,
     "[127.0.0.1, 10.42.0.0/16, 10.43.0.0/16]"},
    {"nextcloud.hooks",
     .keys = "pre-installation post-installation pre-upgrade post-upgrade before-starting"},
    {"lifecycle", .keys = "postStartCommand preStopCommand"},
    {"resources", VALUE_PASSES, "{}"},
    {"livenessProbe", VALUE_PASSES, PROBE(true, 10, 3)},
    {"readinessProbe", VALUE_PASSES, PROBE(true, 10, 3)},
    {"startupProbe", VALUE_YIELDS, PROBE(false, 30, 30)},

    /* Its pod. */
    {"podLabels", VALUE_PASSES, "{}"},
    {"podAnnotations", VALUE_PASSES, "{}"},
    {"deploymentLabels", VALUE_PASSES, "{}"},
    {"deploymentAnnotations", VALUE_PASSES, "{}"},
    {"nextcloud.extraInitContainers", VALUE_PASSES, "[]"},
    {"nextcloud.extraSidecarContainers", VALUE_PASSES, "[]"},
    {"nextcloud.extraVolumes", VALUE_PASSES, "[]"},
    {"nextcloud.extraVolumeMounts", VALUE_PASSES, "[]"},
    {"nextcloud.securityContext", VALUE_PASSES, "{}"},
    {"nextcloud.podSecurityContext", VALUE_PASSES, "{}"},
    {"securityContext", VALUE_PASSES, "{}"},
    {"nextcloud.priorityClassName"},
    {"priorityClassName"},
    {"nodeSelector", VALUE_PASSES, "{}"},
    {"tolerations", VALUE_PASSES, "[]"},
    {"topologySpreadConstraints", VALUE_PASSES, "[]"},
    {"affinity", VALUE_PASSES, "{}"},
    {"dnsConfig", VALUE_YIELDS, "{options: []}"},
    {"rbac", VALUE_REFUSED, NULL,
     "remove it; it grants a PodSecurityPolicy, and a release may hold no Role",
     .is_feature = true},

    /* Background jobs. Our schedule is as frequent as the chart's, and our command runs the same.
     */
    {"cronjob.enabled", VALUE_PASSES, "false"},
    {"cronjob.type", VALUE_PASSES, "sidecar"},
    {"cronjob.sidecar", .keys = "resources lifecycle securityContext"},
    {"cronjob.sidecar.command", VALUE_YIELDS, "[/cron.sh]"},
    {"cronjob.cronjob", .keys =
                            "activeDeadlineSeconds labels podLabels annotations affinity resources "
                            "priorityClassName securityContext"},
    {"cronjob.cronjob.schedule", VALUE_YIELDS, "'*/5 * * * *'"},
    {"cronjob.cronjob.command", VALUE_YIELDS, "[php, -f, /var/www/html/cron.php, --, --verbose]"},
    {"cronjob.cronjob.successfulJobsHistoryLimit", VALUE_PASSES, "3"},
    {"cronjob.cronjob.failedJobsHistoryLimit", VALUE_PASSES, "5"},
    {"cronjob.cronjob.backoffLimit", VALUE_PASSES, "1"},

    /* Further containers and objects. */
    {"nginx", .keys = "enabled image ipFamilies resources securityContext extraEnv",
     .is_feature = true},
    {"nginx.config", .keys = "default custom"},
    {"nginx.config.headers", VALUE_PASSES, "{}"},
    {"nginx.config.serverBlockCustom"},
    {"nginx.containerPort", VALUE_REFUSED, "80", KEEP_PORT, .only_with = "nginx.enabled"},
    {"imaginary", .is_feature = true,
     .keys = "enabled replicaCount image podAnnotations podLabels nodeSelector tolerations "
             "topologySpreadConstraints resources priorityClassName securityContext "
             "podSecurityContext readinessProbe livenessProbe service"},
    {"metrics", .is_feature = true,
     .keys = "enabled replicaCount server https timeout tlsSkipVerify info image resources "
             "podAnnotations podLabels nodeSelector tolerations affinity service securityContext "
             "podSecurityContext"},
    {"metrics.token", VALUE_REFUSED, NULL,
     "remove it; the operator makes a token, and gives it to Nextcloud and the exporter",
     .only_with = "metrics.enabled"},
    {"prometheus.serviceMonitor", .is_feature = true,
     .keys = "enabled namespaceSelector jobLabel interval scrapeTimeout labels"},
    {"prometheus.serviceMonitor.namespace", VALUE_REFUSED, NULL,
     "remove it; a release stays within the instance's namespace",
     .only_with = "prometheus.serviceMonitor.enabled"},
    {"prometheus.rules", .keys = "enabled labels defaults additionalRules", .is_feature = true},
    {"extraManifests"},
    {NULL},
};

const struct chart_value *chart_values_find(const char *path)
{
    chart_values_each (row)
        if (text_equal(row->path, path))
            return row;
    return NULL;
}

bool chart_values_is_section(const char *path)
{
    size_t length = strlen(path);

    chart_values_each (row)
        if (text_starts_with(row->path, path) &&
            (row->path[length] == '.' || (!row->path[length] && row->keys)))
            return true;
    return length == 0;
}

bool chart_values_knows(const char *section, const char *key)
{
    SCOPED_ARENA(arena);
    const struct chart_value *row = chart_values_find(section);
    const char *path = text_format(arena, "%s%s%s", section, *section ? "." : "", key);

    if (!*key || strpbrk(key, ". "))
        return false;
    return chart_values_find(path) || chart_values_is_section(path) ||
           (row && row->keys &&
            strstr(text_format(arena, " %s ", row->keys), text_format(arena, " %s ", key)));
}

json_object *chart_values_default(struct arena *arena, const struct chart_value *row)
{
    struct error cannot_happen;
    struct yaml yaml;

    return row->usual && yaml_read(arena, row->path, text_format(arena, "value: %s", row->usual),
                                   &yaml, &cannot_happen)
               ? json_member(yaml.root, "value")
               : NULL;
}
