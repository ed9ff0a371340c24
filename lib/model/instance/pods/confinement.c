/* Laying conf/pods/confinement.yaml under the chart's values. */
#include "lib/model/instance/pods/confinement.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/instance/parts/pod_template.h"
#include "lib/model/instance/pods/volume_folders.h"

#define POD_CONTEXT "nextcloud.podSecurityContext"
#define CONTEXT "nextcloud.securityContext"
#define CRON_CONTEXT "cronjob.cronjob.securityContext"
#define VOLUMES "nextcloud.extraVolumes"
#define MOUNTS "nextcloud.extraVolumeMounts"
#define INIT_CONTAINERS "nextcloud.extraInitContainers"

EMBED_FILE(confinement_template, "conf/pods/confinement.yaml");
EMBED_FILE(prepare_volume_script, "conf/prepare-volume.sh");

static void append(struct arena *arena, json_object *root, const char *path, json_object *element)
{
    if (!json_object_is_type(json_at(root, path), json_type_array))
        json_set(root, path, json_build(arena, "[]"));
    json_append(json_at(root, path), element);
}

static bool asks_for_root(json_object *context)
{
    long user = json_integer(context, "runAsUser", -1);

    return user == 0 || (user < 0 && !json_flag(context, "runAsNonRoot", true));
}

/* The chart has two values for it, and writes one after the other. */
static json_object *given_pod_context(struct arena *arena, json_object *values)
{
    return json_merge(arena, json_at(values, "securityContext"), json_at(values, POD_CONTEXT));
}

static void confine_pods(struct arena *arena, json_object *values, json_object *pieces)
{
    json_object *ours = json_at(pieces, "pod");
    json_object *context = json_merge(arena, ours, given_pod_context(arena, values));

    /* Their list adds to ours. Only an empty one takes its place. */
    json_each (sysctl, json_count(json_at(context, "sysctls")) ? json_at(ours, "sysctls") : NULL)
        if (!json_find(json_at(context, "sysctls"), "name", json_text(sysctl, "name")))
            json_append(json_at(context, "sysctls"), sysctl);
    json_put(values, "securityContext", NULL);
    json_set(values, POD_CONTEXT, context);
    json_set(values, CONTEXT,
             json_merge(arena, json_at(pieces, "container"), json_at(values, CONTEXT)));
}

/* cron.php runs only as the owner of config.php, also where Nextcloud's pod starts as root. */
static void confine_cron(struct arena *arena, json_object *values, json_object *pieces)
{
    struct pod_owner owner = pod_owner_of_values(values);
    json_object *theirs = json_at(values, CRON_CONTEXT);
    json_object *ours =
        json_merge(arena, json_at(pieces, "container"),
                   json_build(arena, "{runAsUser: %ld, runAsGroup: %ld}", owner.user, owner.group));

    if (asks_for_root(theirs))
        ours = json_build(arena, "{runAsNonRoot: false}");
    json_set(values, CRON_CONTEXT, json_merge(arena, ours, theirs));
}

/* Returns whether it did, which it does not where the user has mounted something. */
static bool add_volume(struct arena *arena, json_object *values, json_object *piece)
{
    if (json_find(json_at(values, MOUNTS), "mountPath", json_text(piece, "mount.mountPath")))
        return false;
    append(arena, values, VOLUMES, json_at(piece, "volume"));
    append(arena, values, MOUNTS, json_at(piece, "mount"));
    return true;
}

static bool writes_session_settings(json_object *values)
{
    return (json_find(json_at(values, "nextcloud.extraEnv"), "name", "REDIS_HOST") ||
            json_flag(values, "redis.enabled", false) ||
            json_flag(values, "externalRedis.enabled", false)) &&
           !json_member(json_at(values, "nextcloud.phpConfigs"), "redis-session.ini");
}

/* It comes after the user's own, one of which may be there to make the volume writable. */
static void add_preparation(struct arena *arena, json_object *values, json_object *pieces)
{
    struct volume_folders folders = volume_folders_read(arena, values);
    json_object *container = json_at(pieces, "prepare");

    json_put(container, "securityContext", json_at(values, CONTEXT));
    json_put(container, "volumeMounts", folders.mounts);
    json_each (path, folders.paths)
        append(arena, container, "command", path);
    if (writes_session_settings(values) && add_volume(arena, values, json_at(pieces, "session")))
        append(arena, container, "volumeMounts", json_at(pieces, "session.initMount"));
    append(arena, container, "volumeMounts", json_at(pieces, "noToken.mount"));
    append(arena, values, INIT_CONTAINERS, container);
}

void confinement_add(struct arena *arena, json_object *values, struct pod_owner assigned)
{
    struct pod_owner owner =
        pod_owner_or(assigned, pod_owner_of_image(json_spelling(values, "image.tag")));
    json_object *pieces = pod_template_fill(
        arena, confinement_template,
        json_merge(arena, pod_template_settings(arena, values),
                   json_build(arena, "{user: %ld, group: %ld, script: %s, resources: %p}",
                              owner.user, owner.group, prepare_volume_script,
                              json_at(values, "resources"))));

    /* Whoever gives the pod a ServiceAccount of its own wants the token. */
    if (json_flag(values, "rbac.enabled", false) ||
        !add_volume(arena, values, json_at(pieces, "noToken")))
        json_put(pieces, "noToken", NULL);
    if (!asks_for_root(
            json_merge(arena, given_pod_context(arena, values), json_at(values, CONTEXT)))) {
        confine_pods(arena, values, pieces);
        add_preparation(arena, values, pieces);
    }
    confine_cron(arena, values, pieces);
}
