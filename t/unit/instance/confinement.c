/* The chart's pods run without root, unless helm.values says otherwise. */
#include "t/unit/harness.h"

#include "lib/model/instance/pods/confinement.h"

#define USUAL                                                                             \
    "{image: {repository: nc, tag: '33'}, resources: {limits: {cpu: '1'}}, persistence: " \
    "{enabled: true}}"
#define POD(fields) "{nextcloud: {podSecurityContext: {" fields "}}}"
#define CONTAINER(fields) "{nextcloud: {securityContext: {" fields "}}}"
#define CRON_AS(user) "cronjob: {cronjob: {securityContext: {runAsUser: " user "}}}"
#define LEFT_AS_ROOT                                                                            \
    "{nextcloud: {extraInitContainers: null, securityContext: {capabilities: null}}, " CRON_AS( \
        "33") "}"
#define SESSION_FILE "/usr/local/etc/php/conf.d/redis-session.ini"

static json_object *confined(struct arena *arena, const char *given, struct pod_owner assigned)
{
    json_object *values = tree_over(USUAL, given);

    about(given);
    confinement_add(arena, values, assigned);
    return values;
}

static json_object *preparation_in(json_object *values)
{
    return json_find(json_at(values, "nextcloud.extraInitContainers"), "name", "prepare-volume");
}

TEST(what_the_user_has_said_stands)
{
    static const struct example rows[] = {
        {"{}", POD("runAsUser: 33, runAsNonRoot: true, fsGroup: 33")},
        {"{image: {tag: 33-fpm-alpine}}", POD("runAsUser: 82, fsGroup: 82")},
        {POD("runAsUser: 1000"), POD("runAsUser: 1000, seccompProfile: {type: RuntimeDefault}")},
        {CONTAINER("runAsUser: 1000"),
         "{nextcloud: {extraInitContainers: [{securityContext: {runAsUser: 1000}}]}, " CRON_AS(
             "1000") "}"},
        {"{securityContext: {fsGroup: 7}}",
         "{securityContext: null, nextcloud: {podSecurityContext: {fsGroup: 7}}}"},
        {CONTAINER("capabilities: {add: [NET_BIND_SERVICE]}"),
         CONTAINER("capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}")},
        {POD("sysctls: [{name: a}]"),
         POD("sysctls: [{name: a}, {name: net.ipv4.ip_unprivileged_port_start}]")},
        {POD("sysctls: []"), POD("sysctls: []")},
        {"{nextcloud: {extraInitContainers: [{name: chown}]}}",
         "{nextcloud: {extraInitContainers: [{name: chown}, {name: prepare-volume}]}}"},
        {"{" CRON_AS("0") "}", "{cronjob: {cronjob: {securityContext: {runAsNonRoot: false}}}}"},

        {CONTAINER("runAsUser: 0"), "{nextcloud: {podSecurityContext: null}}"},
        {CONTAINER("runAsUser: 0"), LEFT_AS_ROOT},
        {CONTAINER("runAsNonRoot: false"), LEFT_AS_ROOT},
        {"{nextcloud: {securityContext: {}, podSecurityContext: {runAsUser: 0}}}", LEFT_AS_ROOT},
        {"{nextcloud: {securityContext: {}}, securityContext: {runAsUser: 0}}", LEFT_AS_ROOT},

        {"{}", "{nextcloud: {extraVolumes: [{name: no-token}]}}"},
        {"{rbac: {enabled: true}}", "{nextcloud: {extraVolumes: null}}"},
    };

    array_each (row, rows)
        expect_fields(confined(arena, row->given, (struct pod_owner){0}), row->expected);
}

TEST(assigned_ids_are_used_unless_the_user_names_others)
{
    static const struct example rows[] = {
        {"{}", POD("runAsUser: 5000, runAsGroup: 6000, fsGroup: 6000")},
        {"{}", "{" CRON_AS("5000") "}"},
        {POD("runAsUser: 5001"), POD("runAsUser: 5001, fsGroup: 6000")},
    };

    array_each (row, rows)
        expect_fields(confined(arena, row->given, (struct pod_owner){5000, 6000}), row->expected);
}

TEST(the_ids_that_a_namespace_assigns)
{
    static const struct {
        const char *users, *groups;
        struct pod_owner owner;
    } rows[] = {
        {NULL, NULL, {0, 0}},
        {"1000680000/10000", NULL, {1000680000, 1000680000}},
        {"5000-5999", "6000/10,7000/10", {5000, 6000}},
        {NULL, "6000/10", {0, 0}},
        {"0/10", NULL, {0, 0}},
        {"-5/10", NULL, {0, 0}},
        {"9999999999/10", NULL, {0, 0}},
        {"any", NULL, {0, 0}},
    };

    array_each (row, rows) {
        struct pod_owner owner = pod_owner_assigned(json_build(
            arena, "{metadata: {annotations: {%s: %s, %s: %s}}}", "openshift.io/sa.scc.uid-range",
            row->users, "openshift.io/sa.scc.supplemental-groups", row->groups));
        about(text_or(row->users, "none"));
        expect_number(owner.user, row->owner.user);
        expect_number(owner.group, row->owner.group);
    }
}

TEST(the_session_file_is_there_where_the_image_writes_it)
{
    static const struct {
        const char *values;
        bool is_ours;
    } rows[] = {
        {"{}", false},
        {"{nextcloud: {extraEnv: [{name: REDIS_HOST}]}}", true},
        {"{externalRedis: {enabled: true}}", true},
        {"{externalRedis: {enabled: true}, nextcloud: {extraVolumeMounts: "
         "[{mountPath: " SESSION_FILE "}]}}",
         false},
    };

    array_each (row, rows) {
        json_object *values = confined(arena, row->values, (struct pod_owner){0});
        expect_number(
            !!json_find(json_at(values, "nextcloud.extraVolumeMounts"), "name", "php-session"),
            row->is_ours);
        expect_number(
            !!json_find(json_at(preparation_in(values), "volumeMounts"), "name", "php-session"),
            row->is_ours);
    }
}

TEST(the_preparation_finds_the_folders_and_has_nextclouds_resources)
{
    json_object *container = preparation_in(confined(
        arena,
        "{nextcloud: {persistence: {subPath: a}}, persistence: {nextcloudData: {enabled: true}}}",
        (struct pod_owner){0}));
    json_object *command = json_at(container, "command");

    expect_fields(
        container,
        "{image: 'docker.io/nc:33', resources: {limits: {cpu: '1'}},"
        " securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}},"
        " volumeMounts: [{name: nextcloud-main}, {name: nextcloud-data}, {name: no-token}]}");
    expect_text(json_text(json_element(command, 4), ""), "/volumes/nextcloud-main/a/html");
    expect_text(json_text(json_element(command, 5), ""), "/volumes/nextcloud-data/data");
    expect_no_mention(json_text(json_element(command, 2), ""), "$$");
}
