/* The values for the Nextcloud chart, a change to which restarts pods. */
#include "t/unit/harness.h"

#include "lib/base/embed.h"
#include "lib/base/file.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/values.h"

static json_object *values_for(struct arena *arena, const char *spec, struct error *error)
{
    json_object *effective = spec_resolve(arena, tree(spec), NULL, error);
    struct values_input input = {
        .instance = {"ns", "nc"},
        .effective = effective,
        .pinned = &(struct pinned_version){"33.0.2", "nextcloud:33.0.2-apache"},
        .placement = placement_decide(arena, effective, NULL, NULL, error),
    };

    about(spec);
    expect(effective);
    return values_build(arena, &input);
}

TEST(the_complete_values)
{
    static const char *const profiles[] = {"development", "production"};
    json_object *known = embed_read_yaml(
        arena, text_or(file_read(arena, SOURCE_ROOT "/t/unit/values.yaml", error), ""));

    array_each (profile, profiles) {
        json_object *values =
            values_for(arena, text_format(arena, "{profile: %s}", *profile), error);
        json_set(values, "nextcloud.extraInitContainers", NULL);
        expect_json(json_diff(arena, json_at(known, *profile), values), "{}");
    }
}

TEST(a_handover_changes_no_value)
{
    json_object *spare = values_for(arena, "{}", error);
    json_object *claimed =
        values_for(arena,
                   "{ingress: {host: a.example, tls: {secretName: t}}, admin: {credentialsSecret: "
                   "a}, mail: {credentialsSecret: m}, apps: {calendar: {enabled: true}}, settings: "
                   "{system: {a: 1}}, maintenance: {windowStart: 2}}",
                   error);

    expect_json(json_diff(arena, spare, claimed), "{}");
}

TEST(what_the_spec_changes)
{
    static const struct example rows[] = {
        {"{image: {repository: 'r.example:5000/a/nc', tag: t, pullSecrets: [p]}}",
         "{image: {registry: 'r.example:5000', repository: a/nc, tag: t, pullSecrets: "
         "[nc-copy-pull-0]}}"},
        {"{image: {repository: team/nc}}",
         "{image: {registry: null, repository: team/nc, tag: 33.0.2-apache}}"},
        {"{replicas: 0}", "{replicaCount: 0, cronjob: {enabled: false}, persistence: "
                          "{existingClaim: nc-nextcloud}}"},
        {"{replicas: 2, redis: {enabled: true}}",
         "{replicaCount: 2, cronjob: {cronjob: {affinity: null}}, affinity: {podAntiAffinity: {"
         " preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100}]}}}"},
        {"{scheduling: {nodeSelector: {a: b}, tolerations: [{key: k}], priorityClassName: p}}",
         "{nodeSelector: {a: b}, tolerations: [{key: k}], priorityClassName: p}"},
        {"{resources: {requests: {cpu: 5m, memory: 1Gi}}}",
         "{cronjob: {cronjob: {resources: {requests: {cpu: 5m, memory: 64Mi}}}}}"},
        {"{profile: development, persistence: {enabled: false}}",
         "{persistence: {enabled: false, existingClaim: null}, cronjob: {enabled: false}}"},
        {"{database: {type: mysql, credentialsSecret: db}}",
         "{externalDatabase: {type: mysql, existingSecret: {secretName: nc-copy-database}}}"},
        {"{helm: {values: {resources: {limits: {cpu: '8'}}}}}",
         "{resources: {limits: {cpu: '8', memory: 2Gi}}}"},
        {"{helm: {values: {podLabels: {a: b, k8s.bnerd.com/instance: other}}}}",
         "{podLabels: {a: b, k8s.bnerd.com/instance: nc}}"},
        {"{helm: {values: {nextcloud: {extraVolumes: [{name: own}]}}}}",
         "{nextcloud: {extraVolumes: [{name: operator}, {name: operator-apache}, {name: own}, "
         "{name: no-token}]}}"},
    };

    array_each (row, rows)
        expect_fields(values_for(arena, row->given, error), row->expected);
}

TEST(cron_runs_are_spread_over_the_five_minutes)
{
    json_object *schedules = tree("{}");
    struct values_input input = {.effective = spec_resolve(arena, tree("{}"), NULL, error),
                                 .pinned = &(struct pinned_version){"33.0.2", "nextcloud"}};

    for (int i = 0; i < 40; i++) {
        input.instance = (struct address){text_format(arena, "tenant-%d", i), "nc"};
        json_put(schedules, json_text(values_build(arena, &input), "cronjob.cronjob.schedule"),
                 json_boolean(arena, true));
    }
    expect_number(json_count(schedules), 5);
    json_each_member (schedule, schedules)
        expect(text_matches(schedule.key, "^[0-4]-59/5 \\* \\* \\* \\*$"));
}

TEST(s3_keys_stay_in_a_secret_and_the_prefix_is_its_own)
{
    json_object *variables =
        json_at(values_for(arena, "{s3: {credentialsSecret: s}}", error), "nextcloud.extraEnv");

    expect_fields(json_find(variables, "name", "OBJECTSTORE_S3_SECRET"),
                  "{value: null, valueFrom: {secretKeyRef: {name: nc-copy-s3, key: secretKey}}}");
    expect_fields(json_find(variables, "name", "OBJECTSTORE_S3_OBJECT_PREFIX"),
                  "{value: 'ns/nc/urn:oid:'}");
}

TEST(a_users_hook_keeps_its_interpreter_and_runs_after_ours)
{
    json_object *values = values_for(
        arena,
        "{helm: {values: {nextcloud: {hooks: {before-starting: \"#!/bin/bash\\nexit 0\"}}}}}",
        error);

    expect(text_matches(json_text(values, "nextcloud.hooks.before-starting"),
                        "^#!/bin/bash\n.*/operator/start.sh.*\nexit 0$"));
}
