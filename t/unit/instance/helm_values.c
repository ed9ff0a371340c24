/* Each of the chart's values takes effect, or is refused by name. */
#include "t/unit/harness.h"

#include "lib/model/instance/helm_values/chart_values.h"
#include "lib/model/instance/helm_values/objections.h"
#include "lib/model/instance/helm_values/values_check.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/values.h"

#define SQLITE "{profile: development}"
#define HOSTED "{ingress: {host: a.example, aliases: [b.example], className: c}}"
#define PROXIED "{ingress: {trustedProxies: [10.0.0.0/8]}}"
#define WITH_S3 "{s3: {credentialsSecret: s}}"
#define VARIABLE(name) "{nextcloud: {extraEnv: [{name: " name ", value: x}]}}"
#define CONFIG(php) "{nextcloud: {configs: {a.config.php: \"<?php\\n" php "\"}}}"
#define FPM "image: {flavor: fpm}, nginx: {enabled: true}"
#define APT "lifecycle: {postStartCommand: [sh, -c, 'apt update && apt install ffmpeg']}"

static json_object *effective_of(struct arena *arena, const char *spec, const char *values)
{
    struct error error;
    json_object *effective = spec_resolve(
        arena, tree_over(text_or(spec, "{}"), text_format(arena, "{helm: {values: %s}}", values)),
        NULL, &error);

    about(values);
    expect_text(outcome(effective, &error), "ok");
    return effective;
}

static json_object *built(struct arena *arena, const char *spec, const char *values)
{
    struct error error;
    json_object *effective = effective_of(arena, spec, values);

    return values_build(arena,
                        &(struct values_input){
                            .instance = {"ns", "nc"},
                            .effective = effective,
                            .pinned = &(struct pinned_version){"33.0.2", "nextcloud:33.0.2-apache"},
                            .placement = placement_decide(arena, effective, NULL, NULL, &error),
                        });
}

static json_object *objections_to(struct arena *arena, const char *spec, const char *values)
{
    return values_check(arena, effective_of(arena, spec, values));
}

TEST(every_row_is_sound)
{
    chart_values_each (row) {
        about(row->path);
        expect(chart_values_find(row->path) == row);
        expect(!row->usual == !chart_values_default(arena, row));
        expect(!row->cure == (row->treatment <= VALUE_YIELDS));
    }
}

static const struct {
    const char *values, *name, *cure, *spec;
} refusals[] = {
    {"{internalDatabase: {enabled: false}, externalDatabase: {enabled: true, type: postgresql, "
     "host: db.example, password: x}}",
     "externalDatabase", "spec.database"},
    {"{externalDatabase: {enabled: true, type: mysql}}", "externalDatabase", "spec.database"},
    {"{internalDatabase: {enabled: false}, externalDatabase: {enabled: false, existingSecret: "
     "{secretName: s}}}",
     "externalDatabase", "spec.database"},
    {"{internalDatabase: {enabled: true}}", "internalDatabase.enabled", "spec.database.type"},
    {"{internalDatabase: {enabled: false}}", "internalDatabase.enabled", "spec.database.type",
     SQLITE},
    {"{mariadb: {enabled: true}}", "mariadb", "spec.database"},
    {"{postgresql: {enabled: true}}", "postgresql", "spec.database.managed"},
    {"{redis: {enabled: true}}", "redis", "spec.redis.enabled"},
    {"{externalRedis: {enabled: true, host: r}}", "externalRedis", "spec.redis.credentialsSecret"},
    {"{collabora: {enabled: true}}", "collabora", "wopiUrl"},
    {"{nextcloud: {mail: {enabled: true}}}", "nextcloud.mail", "spec.mail"},
    {"{nextcloud: {objectStore: {s3: {enabled: true}}}}", "nextcloud.objectStore.s3", "spec.s3"},
    {"{nextcloud: {objectStore: {swift: {enabled: true}}}}", "nextcloud.objectStore.swift",
     "spec.s3", WITH_S3},
    {"{nextcloud: {username: admin}}", "nextcloud.username", "spec.admin"},
    {"{nextcloud: {password: x}}", "nextcloud.password", "spec.admin"},
    {"{nextcloud: {existingSecret: {enabled: false, secretName: s}}}", "nextcloud.existingSecret",
     "spec.admin"},
    {"{nextcloud: {host: c.example}}", "nextcloud.host", "spec.ingress.host", HOSTED},
    {"{nextcloud: {trustedDomains: [a.example, c.example]}}", "nextcloud.trustedDomains",
     "spec.ingress.aliases", HOSTED},
    {"{ingress: {enabled: true}}", "ingress", "spec.ingress"},
    {"{ingress: {annotations: {a: b}}}", "ingress", "spec.ingress", HOSTED},
    {"{httpRoute: {enabled: true}}", "httpRoute", "spec.ingress.gateway"},
    {"{replicaCount: 2}", "replicaCount", "spec.replicas"},
    {"{hpa: {enabled: true}}", "hpa", "spec.replicas"},
    {"{fullnameOverride: a}", "fullnameOverride", "remove it"},
    {"{rbac: {enabled: true}}", "rbac", "remove it"},
    {"{nextcloud: {strategy: {type: RollingUpdate}}}", "nextcloud.strategy", "upgraded data"},
    {"{nextcloud: {containerPort: 8080}}", "nextcloud.containerPort", "service.port"},
    {"{persistence: {enabled: false}}", "persistence.enabled", "sqlite"},
    {"{persistence: {labels: {a: b}}}", "persistence.labels", "volume claim"},
    {"{metrics: {enabled: true, token: t}}", "metrics.token", "makes a token"},
    {"{metrics: {enabled: true}}", "metrics", "serverinfo",
     "{settings: {apps: {serverinfo: {token: t}}}}"},
    {"{prometheus: {serviceMonitor: {enabled: true, namespace: n}}}",
     "prometheus.serviceMonitor.namespace", "remove it"},

    {"{image: {flavor: fpm}}", "image.flavor", "nginx.enabled"},
    {"{image: {tag: 33-fpm}}", "image.tag", "nginx.enabled"},
    {"{image: {flavor: caddy}}", "image.flavor", "fpm-alpine"},
    {"{image: {tag: ''}}", "image.tag", "spec.version"},
    {"{nginx: {enabled: true}}", "nginx", "image.flavor"},
    {"{" FPM "}", "nginx", "change the tag", "{image: {tag: 33.0.2-apache}}"},
    {"{startupProbe: {enabled: false}}", "startupProbe", "upgrade"},
    {"{cronjob: {type: cronjob}, persistence: {hostPath: /a}}", "cronjob.type", "sidecar"},
    {"{cronjob: {type: cron}}", "cronjob.type", "cronjob or sidecar"},
    {"{podLabels: {app.kubernetes.io/component: a}}", "podLabels[app.kubernetes.io/component]",
     "remove it"},
    {"{podLabels: {k8s.bnerd.com/instance: a}}", "podLabels[k8s.bnerd.com/instance]", "remove it"},
    {"{nextcloud: {extraVolumes: [{name: operator}]}}", "nextcloud.extraVolumes[operator]",
     "another"},
    {"{" APT "}", "lifecycle.postStartCommand", "runAsUser"},
    {"{nextcloud: {extraInitContainers: [{name: a, command: [chown, -R, '33', /d]}]}}",
     "nextcloud.extraInitContainers[a]", "runAsUser"},
    {VARIABLE("APACHE_DISABLE_REWRITE_IP"), "nextcloud.extraEnv[APACHE_DISABLE_REWRITE_IP]",
     "trustedProxies"},
    {VARIABLE("TRUSTED_PROXIES"), "nextcloud.extraEnv[TRUSTED_PROXIES]", "trustedProxies", PROXIED},
    {VARIABLE("POSTGRES_HOST"), "nextcloud.extraEnv[POSTGRES_HOST]", "spec.database"},
    {VARIABLE("OBJECTSTORE_S3_OBJECT_PREFIX"), "nextcloud.extraEnv[OBJECTSTORE_S3_OBJECT_PREFIX]",
     "spec.s3", WITH_S3},
    {VARIABLE("SMTP_HOST"), "nextcloud.extraEnv[SMTP_HOST]", "spec.mail",
     "{mail: {credentialsSecret: m}}"},
    {CONFIG("$CONFIG = ['trusted_domains' => ['a']];"), "nextcloud.configs[a.config.php]",
     "aliases"},
    {CONFIG("$CONFIG['trusted_proxies'][] = 'a';"), "nextcloud.configs[a.config.php]",
     "trustedProxies", PROXIED},
    {CONFIG("$CONFIG = ['config_is_read_only' => true];"), "nextcloud.configs[a.config.php]",
     "occ"},
    {"{nextcloud: {phpConfigs: {redis-session.ini: a}}}", "nextcloud.phpConfigs[redis-session.ini]",
     "rename", "{redis: {enabled: true}}"},
    {CONFIG("$CONFIG = ['redis' => [\\n'host' => 'r']];"), "nextcloud.configs[a.config.php]",
     "spec.redis"},
    {CONFIG("$CONFIG = ['overwritehost' => 'c.example'];"), "nextcloud.configs[a.config.php]",
     "spec.ingress.host", HOSTED},
    {VARIABLE("OVERWRITECLIURL"), "nextcloud.extraEnv[OVERWRITECLIURL]", "spec.ingress.host"},
    {VARIABLE("OBJECTSTORE_S3_SSE_C_KEY"), "nextcloud.extraEnv[OBJECTSTORE_S3_SSE_C_KEY]", "backup",
     "{backups: {data: {credentialsSecret: b}}}"},
    {"{lifecycle: {postStartCommand: [sh, -c, 'echo a=b > /usr/local/etc/php/conf.d/a.ini']}}",
     "lifecycle.postStartCommand", "runAsUser"},
    {"{nextcloud: {configs: {config.php: a}}}", "nextcloud.configs[config.php]", "rename"},
    {"{nextcloud: {configs: {a: b}, defaultConfigs: {s3.config.php: false}}}",
     "nextcloud.defaultConfigs[s3.config.php]", "spec.s3", WITH_S3},

    {"{nextcloud: {extraEnv: {A: b}}}", "nextcloud.extraEnv", "a list"},
    {"{cronjob: {enabled: 'false'}}", "cronjob.enabled", "true or false"},
    {"{service: {port: http}}", "service.port", "a number"},
    {"{nextcloud: a}", "nextcloud", "a map"},
};

TEST(what_is_refused_and_what_to_use)
{
    array_each (row, refusals) {
        json_object *objections = objections_to(arena, row->spec, row->values);
        expect_number(json_count(objections), 1);
        expect_text(outcome(objections_allow(objections, NULL, error), error), "InvalidSpec");
        expect_mention(error->text, text_format(arena, "spec.helm.values.%s (", row->name));
        expect_mention(error->text, row->cure);
    }
}

TEST(what_says_nothing_changes_nothing)
{
    static const struct {
        const char *values, *spec;
    } rows[] = {
        {"{image: {registry: docker.io, repository: library/nextcloud, flavor: apache, tag: null}}",
         "{image: {repository: r.example/nc}}"},
        {"{nameOverride: '', replicaCount: 1, hpa: {enabled: false, maxPods: 10}}",
         "{replicas: 0}"},
        {"{replicaCount: '2'}", "{replicas: 2, redis: {enabled: true}}"},
        {"{ingress: {enabled: false, path: /}, httpRoute: {enabled: false}}", HOSTED},
        {"{ingress: {enabled: true, className: c, annotations: {}, path: /}}", HOSTED},
        {"{nextcloud: {host: A.example, trustedDomains: [localhost, a.example, b.example]}}",
         HOSTED},
        {"{nextcloud: {host: nextcloud.kube.home, username: admin, password: changeme, "
         "existingSecret: {enabled: false, usernameKey: u}, mail: {enabled: false, domain: d}}}"},
        {"{nextcloud: {extraEnv: null, extraVolumes: [], hooks: {before-starting: null}, "
         "securityContext: {}, strategy: {type: Recreate}, containerPort: 80}}"},
        {"{nextcloud: null, resources: null, cronjob: {}, image: {pullSecrets: []}}",
         "{image: {pullSecrets: [p]}}"},
        {"{internalDatabase: {enabled: false}, externalDatabase: {enabled: true, type: "
         "postgresql}}"},
        {"{internalDatabase: {enabled: false}, externalDatabase: {enabled: false, type: mysql, "
         "host: '', existingSecret: {enabled: false, secretName: null, hostKey: null}}}"},
        {"{internalDatabase: {enabled: true, name: nextcloud}}", SQLITE},
        {"{persistence: {existingClaim: '', hostPath: null, nextcloudData: {enabled: false}}}"},
        {"{startupProbe: {enabled: false, initialDelaySeconds: 30, periodSeconds: 10, "
         "timeoutSeconds: 5, failureThreshold: 30, successThreshold: 1}}"},
        {"{cronjob: {cronjob: {schedule: '*/5 * * * *', activeDeadlineSeconds: null, resources: "
         "{}, "
         "command: [php, -f, /var/www/html/cron.php, --, --verbose]}}}"},
        {"{metrics: {enabled: false, token: t}, nginx: {enabled: false, containerPort: 8}, "
         "redis: {enabled: false, auth: {password: p}}}"},
    };

    array_each (row, rows) {
        json_object *without = built(arena, row->spec, "{}");
        expect_json(objections_to(arena, row->spec, row->values), "[]");
        expect(json_equal(built(arena, row->spec, row->values), without));
    }
}

TEST(what_takes_effect)
{
    static const struct {
        const char *values, *effect, *spec;
    } rows[] = {
        {"{" FPM "}",
         "{image: {tag: 33.0.2-fpm}, nginx: {securityContext: {allowPrivilegeEscalation: false}, "
         "resources: {limits: {memory: 512Mi}}}}"},
        {"{image: {flavor: fpm-alpine}, nginx: {enabled: true}}",
         "{image: {tag: 33.0.2-fpm-alpine}, nextcloud: {podSecurityContext: {runAsUser: 82}}}"},
        {"{image: {flavor: fpm, tag: own}, nginx: {enabled: true}}", "{image: {tag: own}}"},
        {"{image: {pullSecrets: [q]}}", "{image: {pullSecrets: [nc-copy-pull-0, q]}}",
         "{image: {pullSecrets: [p]}}"},
        {"{tolerations: [{key: b}, {key: a}]}", "{tolerations: [{key: a}, {key: b}]}",
         "{scheduling: {tolerations: [{key: a}]}}"},
        {"{resources: {requests: {memory: 4Gi}}}",
         "{resources: {requests: {memory: 4Gi}, limits: {memory: 4Gi}}, cronjob: {cronjob: "
         "{resources: {limits: {memory: 4Gi}}}}}"},
        {"{resources: {limits: {memory: 300Mi, cpu: null}}}",
         "{resources: {requests: {memory: 300Mi}, limits: {cpu: null}}}"},
        {"{startupProbe: {enabled: true, failureThreshold: 60}}",
         "{startupProbe: {failureThreshold: 60, periodSeconds: null, initialDelaySeconds: null}}"},
        {"{readinessProbe: {timeoutSeconds: 9}}",
         "{readinessProbe: {timeoutSeconds: 9, periodSeconds: 2}}"},
        {"{startupProbe: {enabled: false}, livenessProbe: null}",
         "{startupProbe: {enabled: false}, livenessProbe: null}"},
        {"{cronjob: {enabled: true}}", "{cronjob: {enabled: true, type: cronjob}}"},
        {"{cronjob: {enabled: false}}", "{cronjob: {enabled: false}}"},
        {"{cronjob: {type: sidecar, sidecar: {command: [/cron.sh]}}}",
         "{cronjob: {enabled: true, type: sidecar, sidecar: {securityContext: {runAsUser: 33}, "
         "resources: {requests: {cpu: 10m}}}}}"},
        {"{cronjob: {sidecar: {securityContext: {runAsUser: 0}}}}",
         "{cronjob: {type: sidecar, sidecar: {command: null, securityContext: {runAsNonRoot: "
         "false}}}}"},
        {"{cronjob: {enabled: true}, persistence: {enabled: false}}",
         "{cronjob: {enabled: true, type: sidecar}}", SQLITE},
        {"{persistence: {hostPath: /srv}}", "{cronjob: {type: sidecar}}"},
        {"{metrics: {enabled: true}}",
         "{nextcloud: {existingSecret: {secretName: nc-exporter, tokenKey: token}}, metrics: "
         "{nodeSelector: {a: b}, podSecurityContext: {seccompProfile: {type: RuntimeDefault}}, "
         "securityContext: {capabilities: {drop: [ALL]}}, resources: {limits: {memory: 128Mi}}}}",
         "{scheduling: {nodeSelector: {a: b}}}"},
        {"{imaginary: {enabled: true, resources: {requests: {memory: 3Gi}}}}",
         "{imaginary: {resources: {limits: {memory: 3Gi}}}}"},
        {"{nextcloud: {extraSidecarContainers: [{name: a}, {name: b, securityContext: {runAsUser: "
         "0}}, "
         "{name: c, securityContext: {privileged: true}}]}}",
         "{nextcloud: {extraSidecarContainers: [{securityContext: {allowPrivilegeEscalation: "
         "false}}, "
         "{securityContext: {runAsNonRoot: false, capabilities: null}}, "
         "{securityContext: {allowPrivilegeEscalation: null}}]}}"},
        {"{" APT ", nextcloud: {securityContext: {runAsUser: 0}}}",
         "{nextcloud: {podSecurityContext: {runAsNonRoot: null}}}"},
        {"{nextcloud: {configs: {redis.config.php: a}}}",
         "{nextcloud: {defaultConfigs: {redis.config.php: false}}}"},
        {CONFIG("// 'trusted_domains' => ['a'],\\n$CONFIG = ['maintenance_window_start' => 1];"),
         "{}"},
        {"{nextcloud: {openmetrics: {allowedClients: []}}}",
         "{nextcloud: {openmetrics: {allowedClients: []}}}"},
        {"{nextcloud: {hooks: {before-starting: \"#!/usr/bin/env php\\n<?php\"}}}",
         "{nextcloud: {hooks: {before-starting-own: \"#!/usr/bin/env php\\n<?php\"}}}"},
        {VARIABLE("TRUSTED_PROXIES"), "{}"},
        {CONFIG("$CONFIG = ['overwritehost' => 'a.example', 'redis' => ['host' => "
                "getenv('REDIS_HOST')]];"),
         "{}", HOSTED},
        {"{nextcloud: {defaultConfigs: {imaginary.config.php: true}}}",
         "{nextcloud: {configs: {operator-empty.config.php: '<?php'}}}"},
        {"{nextcloud: {securityContext: {privileged: true}}}",
         "{nextcloud: {securityContext: {allowPrivilegeEscalation: true}}}"},
        {"{service: {port: '80'}}", "{service: {port: 80}}"},
    };

    array_each (row, rows) {
        expect_json(objections_to(arena, row->spec, row->values), "[]");
        expect_fields(built(arena, row->spec, row->values), row->effect);
    }
}

/* Helm 4 refuses a container that has a variable twice. */
TEST(their_variable_takes_the_place_of_ours)
{
    json_object *variables = json_at(
        built(arena, WITH_S3, VARIABLE("OBJECTSTORE_S3_USEPATH_STYLE")), "nextcloud.extraEnv");

    expect_number(json_count(variables),
                  json_count(json_at(built(arena, WITH_S3, "{}"), "nextcloud.extraEnv")));
    expect_json(json_find(variables, "name", "OBJECTSTORE_S3_USEPATH_STYLE"),
                "{name: OBJECTSTORE_S3_USEPATH_STYLE, value: x}");
}

static void expect_lists_survive(struct arena *arena, const char *spec, const char *path,
                                 json_object *ours)
{
    json_each_member (member, ours) {
        const char *inner = text_format(arena, "%s%s%s", path, *path ? "." : "", member.key);
        expect_lists_survive(arena, spec, inner, member.value);
        /* A command and a set of capabilities are each one thing. */
        if (!json_element(member.value, 0) || text_is_among(member.key, TEXTS("command", "drop")))
            continue;
        json_object *theirs = tree("{}");
        json_set(theirs, inner, json_build(arena, "[{name: 'theirs', mountPath: '/theirs'}]"));
        json_object *joined = json_at(built(arena, spec, json_print(arena, theirs)), inner);
        expect_number(json_count(joined), json_count(member.value) + 1);
    }
}

TEST(no_list_of_theirs_replaces_one_of_ours)
{
    static const char *const specs[] = {"{redis: {enabled: true}, image: {pullSecrets: [p]}, "
                                        "scheduling: {tolerations: [{key: a}]}}",
                                        "{redis: {enabled: true}, replicas: 2}"};

    array_each (spec, specs)
        expect_lists_survive(arena, *spec, "", built(arena, *spec, "{}"));
}

TEST(no_volume_or_container_of_theirs_can_have_the_name_of_ours)
{
    static const char *const lists[] = {"extraVolumes", "extraInitContainers"};
    json_object *ours = json_at(built(arena, "{redis: {enabled: true}}", "{" FPM "}"), "nextcloud");

    array_each (list, lists)
        json_each (element, json_at(ours, *list)) {
            const char *theirs = text_format(arena, "{nextcloud: {%s: [{name: %s}]}}", *list,
                                             json_text(element, "name"));
            expect_number(json_count(objections_to(arena, NULL, theirs)), 1);
        }
}

TEST(each_hook_of_ours_goes_on_with_theirs)
{
    json_each_member (hook, json_at(built(arena, WITH_S3, "{}"), "nextcloud.hooks")) {
        json_object *values = built(
            arena, WITH_S3, text_format(arena, "{nextcloud: {hooks: {%s: theirs}}}", hook.key));
        expect_text(json_text(json_member(json_at(values, "nextcloud.hooks"), hook.key), ""),
                    text_format(arena, "%stheirs", json_text(hook.value, "")));
        expect(text_matches(json_text(hook.value, ""), "^#!.*\n$"));
    }
}

TEST(all_refusals_come_at_once_and_show_no_value)
{
    json_object *values = tree("{nextcloud: {extraEnvs: [hunter2]}}");

    chart_values_each (row)
        if (row->treatment >= VALUE_REFUSED)
            json_set(values, row->path, json_string(arena, "hunter2"));
    chart_values_each (row)
        if (row->only_with && row->cure)
            json_set(values, row->only_with, json_boolean(arena, true));
    expect(!objections_allow(objections_to(arena, NULL, json_print(arena, values)), NULL, error));
    chart_values_each (row)
        if (row->treatment >= VALUE_REFUSED)
            expect_mention(error->text, text_format(arena, "values.%s (%s)", row->path, row->cure));
    expect_mention(error->text, "nextcloud.extraEnvs (the chart has no such value");
    expect_no_mention(error->text, "hunter2");
}

TEST(unknown_values_are_named_and_stop_nothing)
{
    json_object *values = tree("{nextcloud.host: a, livenessProbe: {path: /}}");

    for (int i = 0; i < 200; i++)
        json_put(values, text_format(arena, "unknown%d", i), json_boolean(arena, true));
    json_object *objections = objections_to(arena, NULL, json_print(arena, values));
    const char *message = objections_describe(arena, objections);

    expect_number(json_count(objections), 202);
    expect(objections_allow(objections, NULL, error));
    expect_mention(message, "spec.helm.values.livenessProbe.path (");
    expect(text_matches(message, "\\) and 1[0-9][0-9] more$"));
}

#define OLD "nextcloud: {trustedDomains: [a]}"

TEST(a_running_instance_keeps_only_what_it_had)
{
    static const struct {
        const char *had, *has, *outcome, *kept;
    } rows[] = {
        {"{" OLD "}", "{" OLD ", podLabels: {a: b}}", "ok", "nextcloud.trustedDomains"},
        {"{" OLD "}", "{}", "ok"},
        {"{" OLD "}", "{nextcloud: {trustedDomains: [b]}}", "InvalidSpec"},
        {"{" OLD "}", "{" OLD ", redis: {enabled: true}}", "InvalidSpec",
         "nextcloud.trustedDomains"},
        {"{hpa: {enabled: true}}", "{hpa: {enabled: true}}", "InvalidSpec"},
    };

    array_each (row, rows) {
        json_object *tolerated = objections_tolerate(arena, objections_to(arena, NULL, row->had));
        json_object *objections = objections_to(arena, NULL, row->has);
        json_object *still = objections_still_tolerated(arena, objections, tolerated);
        expect_text(outcome(objections_allow(objections, tolerated, error), error), row->outcome);
        expect_number(json_count(still), row->kept != NULL);
        expect(!row->kept || json_member(still, row->kept));
    }
}

TEST(the_next_release_of_such_an_instance_is_like_its_last)
{
    static const struct example rows[] = {
        {"{internalDatabase: {enabled: true}}", "{internalDatabase: {enabled: true}}"},
        {"{nextcloud: {objectStore: {s3: {enabled: true, bucket: b}}}}",
         "{nextcloud: {objectStore: {s3: {enabled: true, bucket: b}}}}"},
        {"{image: {flavor: fpm}}", "{image: {tag: 33.0.2-apache}}"},
        {"{" APT "}", "{nextcloud: {securityContext: {runAsUser: 0}, podSecurityContext: null}}"},
    };

    array_each (row, rows)
        expect_fields(built(arena, NULL, row->given), row->expected);
}

#define PLACED(path) "spec.helm.values." path ": "

TEST(only_values_that_placed_data_are_fixed)
{
    static const struct {
        const char *recorded, *values, *outcome, *spec;
    } rows[] = {
        {"{}", "{nextcloud: {datadir: /var/www/html/data}, postgresql: {enabled: false}}", "ok"},
        {"{" PLACED("externalDatabase.host") "db, " PLACED(
             "externalDatabase.enabled") "true, " PLACED("internalDatabase") "{enabled: "
                                                                             "false}, " PLACED(
                                                                                 "per"
                                                                                 "sis"
                                                                                 "ten"
                                                                                 "ce."
                                                                                 "exi"
                                                                                 "sti"
                                                                                 "ngC"
                                                                                 "lai"
                                                                                 "m") "''}",
         "{}", "ok"},
        {"{" PLACED("persistence.nextcloudData") "{enabled: true, subPath: null, labels: {}}}",
         "{persistence: {nextcloudData: {enabled: true, subPath: null, labels: {}}}}", "ok"},
        {"{" PLACED("persistence.nextcloudData") "{enabled: true}}", "{}", "DataWouldMove"},
        {"{" PLACED("internalDatabase") "{enabled: true}}", "{}", "DataWouldMove"},
        {"{" PLACED("externalDatabase.existingSecret") "{secretName: s}}", "{}", "DataWouldMove"},
        {"{" PLACED("nextcloud.objectStore.s3.enabled") "true}", "{}", "DataWouldMove"},
        {"{" PLACED("internalDatabase") "{enabled: false}, " PLACED("externalDatabase.host") "db}",
         "{internalDatabase: {enabled: false}, externalDatabase: {host: other}}", "DataWouldMove",
         SQLITE},
    };

    array_each (row, rows) {
        json_object *plain =
            placement_decide(arena, effective_of(arena, row->spec, "{}"), NULL, NULL, error);
        json_object *recorded = json_merge(arena, plain, tree(row->recorded));
        json_object *effective = effective_of(arena, row->spec, row->values);
        about(row->recorded);
        expect_text(outcome(placement_decide(arena, effective, NULL, recorded, error), error),
                    row->outcome);
    }
}
