/* A merge, and what it takes so that no value of ours changes the meaning of one of theirs. */
#include "lib/model/instance/helm_values/values_overlay.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/helm_values/root_needs.h"
#include "lib/model/instance/pods/pod_resources.h"

#define HOOKS "nextcloud.hooks"

/* Lists that hold both sides' elements. Of two with the same `key`, the later one stays. */
static const struct joined_list {
    const char *path, *key;
} joined_lists[] = {
    {"nextcloud.extraEnv", "name"},
    {"nextcloud.extraVolumes", "name"},
    {"nextcloud.extraVolumeMounts", "mountPath"},
    {"image.pullSecrets", ""},
    {"tolerations", ""},
    {"affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution", ""},
    {"cronjob.cronjob.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution", ""},
};

static void join_list(struct arena *arena, json_object *values, json_object *ours,
                      const struct joined_list *list)
{
    json_object *sides =
        json_build(arena, "[%p, %p]", json_at(ours, list->path), json_at(values, list->path));
    json_object *by_key = json_build(arena, "{}"), *joined = json_build(arena, "[]");

    json_each (side, sides)
        json_each (element, side) {
            json_object *key = json_at(element, list->key);
            json_put(by_key, json_digest(arena, key ? key : element), element);
        }
    json_each_member (member, by_key)
        json_append(joined, member.value);
    json_set(values, list->path, joined);
}

/* Ours runs first, because theirs may end in `exit`. A shell script keeps its interpreter. */
static void join_hook(struct arena *arena, json_object *hooks, const char *name, const char *ours,
                      const char *theirs)
{
    int first_line = (int)strcspn(theirs, "\n");
    const char *joined;

    if (!text_starts_with(theirs, "#!")) {
        joined = text_format(arena, "%s%s", ours, theirs);
    } else if (text_matches(text_copy(arena, theirs, (size_t)first_line),
                            "[/ ](ba|da|a)?sh( |$)")) {
        joined = text_format(arena, "%.*s%s%s", first_line, theirs, ours + strcspn(ours, "\n"),
                             theirs + first_line);
    } else {
        /* The chart mounts a hook of any name, and the image runs only those that it knows. */
        json_put(hooks, text_format(arena, "%s-own", name), json_string(arena, theirs));
        joined =
            text_format(arena, "%sexec /docker-entrypoint-hooks.d/%s-own/helm.sh\n", ours, name);
    }
    json_put(hooks, name, json_string(arena, joined));
}

static void join_hooks(struct arena *arena, json_object *values, json_object *ours,
                       json_object *theirs)
{
    json_each_member (hook, json_at(ours, HOOKS)) {
        const char *script = json_spelling(json_member(json_at(theirs, HOOKS), hook.key), "");
        if (script && json_object_is_type(json_at(values, HOOKS), json_type_object))
            join_hook(arena, json_at(values, HOOKS), hook.key, json_text(hook.value, ""), script);
    }
}

/* Thirty failures mean five minutes by the chart's period, and half a minute by ours. */
static void keep_timing_whole(json_object *values, json_object *theirs)
{
    static const char *const probes[] = {"startupProbe", "readinessProbe", "livenessProbe"};
    static const char *const timing[] = {"initialDelaySeconds", "periodSeconds",
                                         "failureThreshold"};

    array_each (probe, probes) {
        json_object *given = json_at(theirs, *probe);
        if (!json_at(given, "periodSeconds") && !json_at(given, "failureThreshold"))
            continue;
        array_each (key, timing)
            json_put(json_at(values, *probe), *key, json_at(given, *key));
    }
}

/* The chart reads the flavour only where there is no tag, and we always give one. */
static void apply_flavor(struct arena *arena, json_object *values, json_object *theirs)
{
    const char *flavor = json_text(theirs, "image.flavor"), *tag = json_text(values, "image.tag");

    if (!flavor || !tag || json_at(theirs, "image.tag") || text_matches(tag, "fpm") ||
        !json_flag(theirs, "nginx.enabled", false))
        return;
    size_t length = strlen(tag) - (text_matches(tag, "-apache$") ? strlen("-apache") : 0);
    json_set(values, "image.tag",
             json_string(arena, text_format(arena, "%.*s-%s", (int)length, tag, flavor)));
}

/* The chart's own choice is the sidecar. It stands where our CronJob cannot do what they ask. */
static void choose_cron(struct arena *arena, json_object *values, json_object *theirs)
{
    bool lacks_claim = json_at(theirs, "persistence.hostPath") ||
                       json_at(theirs, "persistence.nextcloudData.hostPath") ||
                       (!json_flag(values, "persistence.enabled", true) &&
                        json_flag(theirs, "cronjob.enabled", false));

    if (!json_at(theirs, "cronjob.type") && (lacks_claim || json_at(theirs, "cronjob.sidecar")))
        json_set(values, "cronjob.type", json_string(arena, "sidecar"));
}

/* The chart would mount both at one path. */
static void replace_default_configs(struct arena *arena, json_object *values)
{
    json_each_member (file, json_at(values, "nextcloud.configs")) {
        if (!text_matches(file.key, "^(\\.htaccess|autoconfig\\.php|(apache-pretty-urls|apcu|apps|"
                                    "redis|reverse-proxy|s3|smtp|swift|upgrade-disable-web|"
                                    "helm-metrics|imaginary)\\.config\\.php)$"))
            continue;
        json_set(values, "nextcloud.defaultConfigs",
                 json_merge(arena, json_at(values, "nextcloud.defaultConfigs"),
                            json_build(arena, "{%s: false}", file.key)));
    }
}

/* The chart mounts its own files only beside one of the user's, and the image lacks this one. */
static void connect_imaginary(struct arena *arena, json_object *values)
{
    json_object *wanted =
        json_member(json_at(values, "nextcloud.defaultConfigs"), "imaginary.config.php");

    if (json_flag(wanted, "", false) && json_count(json_at(values, "nextcloud.configs")) == 0)
        json_set(values, "nextcloud.configs",
                 json_build(arena, "{operator-empty.config.php: '<?php'}"));
}

/* Kubernetes refuses the ban on escalation, which we would add, beside these privileges. */
static void allow_escalation(struct arena *arena, json_object *context)
{
    if (!json_at(context, "allowPrivilegeEscalation") &&
        (json_flag(context, "privileged", false) ||
         text_matches(json_print(arena, json_at(context, "capabilities.add")), "SYS_ADMIN")))
        json_put(context, "allowPrivilegeEscalation", json_boolean(arena, true));
}

/* A null has removed what lay below it. Helm takes one out only where the chart has a default. */
static void finish_removals(json_object *values)
{
    static const char *const maps[] = {
        "resources",      "cronjob.cronjob.resources", "nodeSelector",        "podLabels",
        "podAnnotations", "nextcloud.configs",         "nextcloud.phpConfigs"};

    array_each (path, maps)
        json_drop_nulls(json_at(values, *path));
}

json_object *values_overlay(struct arena *arena, json_object *ours, json_object *theirs)
{
    static const char *const resources[] = {"resources", "cronjob.cronjob.resources"};
    json_object *values = json_merge(arena, ours, theirs);

    if (json_count(theirs) == 0)
        return values;
    array_each (list, joined_lists)
        if (json_at(theirs, list->path))
            join_list(arena, values, ours, list);
    array_each (path, resources)
        if (json_at(theirs, *path))
            json_set(values, *path,
                     pod_resources_complete(arena, json_at(ours, *path), json_at(theirs, *path)));
    finish_removals(values);
    join_hooks(arena, values, ours, theirs);
    keep_timing_whole(values, theirs);
    apply_flavor(arena, values, theirs);
    choose_cron(arena, values, theirs);
    replace_default_configs(arena, values);
    connect_imaginary(arena, values);
    allow_escalation(arena, json_at(values, "nextcloud.securityContext"));
    root_needs_grant(arena, values);
    return values;
}
