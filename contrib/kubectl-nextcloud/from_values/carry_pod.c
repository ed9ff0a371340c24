/* Values that have a field of their own, which a tenant may set where helm.values are closed. */
#include "contrib/kubectl-nextcloud/from_values/carry_pod.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/version_map.h"

#define NAME "^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$"
#define QUANTITY "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE])?$"
#define OFFICIAL_IMAGE "^((docker\\.io|index\\.docker\\.io)/)?(library/)?nextcloud$"
#define ELSEWHERE                                                                               \
    "the instance gets a namespace and a volume of its own; bring data with kubectl nextcloud " \
    "import"

/* A tag of the official image becomes a version, so that the operator can upgrade it. */
static void carry_version(struct translation *translation, const char *tag)
{
    struct arena *arena = translation->arena;
    const char *version = text_copy(arena, tag, strspn(tag, "0123456789."));
    const char *major = text_copy(arena, version, strcspn(version, "."));
    const char *flavor = strstr(tag, "fpm");

    if (flavor)
        json_set(translation->values, "image.flavor",
                 json_string(arena, strstr(flavor, "alpine") ? "fpm-alpine" : "fpm"));
    if (*version && version_map_newest(arena, NULL, version)) {
        translation_set_text(translation, "version", version);
    } else if (*major && version_map_newest(arena, NULL, major)) {
        translation_set_text(translation, "version", major);
        translation_leave_out(
            translation, "image.tag",
            text_format(arena, "%.40s is not in the version map, so it gets the newest %s", version,
                        major));
    } else {
        translation_leave_out(
            translation, "image.tag",
            text_format(arena, "\"%.80s\" is no version in the version map; see --version", tag));
    }
}

static void carry_image(struct translation *translation)
{
    struct arena *arena = translation->arena;
    const char *registry = translation_take_text(translation, "image.registry");
    const char *repository =
        text_or(translation_take_text(translation, "image.repository"), "library/nextcloud");
    const char *image = registry ? text_format(arena, "%s/%s", registry, repository) : repository;
    json_object *pull_secrets = json_build(arena, "[]");

    if (text_matches(image, OFFICIAL_IMAGE)) {
        const char *tag = translation_take_text(translation, "image.tag");
        if (tag)
            carry_version(translation, tag);
    } else {
        json_set(translation->values, "image.repository", json_string(arena, image));
        translation_move_text(translation, "image.repository", "image.repository",
                              "^[a-z0-9][-a-zA-Z0-9._:/]*$");
        translation_move_text(translation, "image.tag", "image.tag",
                              "^[A-Za-z0-9_][-A-Za-z0-9_.]{0,127}$");
    }
    if (text_equal(json_text(translation->values, "image.pullPolicy"), "IfNotPresent"))
        translation_take(translation, "image.pullPolicy");
    translation_move_text(translation, "image.pullPolicy", "image.pullPolicy", "^(Always|Never)$");
    json_each (secret, translation_take(translation, "image.pullSecrets"))
        if (json_text(secret, "") || json_text(secret, "name"))
            json_append(pull_secrets, json_text(secret, "") ? secret : json_at(secret, "name"));
    if (json_count(pull_secrets) > 0)
        translation_set(translation, "image.pullSecrets", pull_secrets);
}

static void carry_volume(struct translation *translation)
{
    static const char *const others[] = {"persistence.existingClaim", "persistence.hostPath",
                                         "persistence.subPath", "nextcloud.persistence.subPath"};

    if (!json_flag(translation_take(translation, "persistence.enabled"), "", true)) {
        translation_take(translation, "persistence");
        translation_leave_out(translation, "persistence.enabled",
                              "it gets a volume all the same, or all would be lost with its pod");
    }
    /* One volume holds everything, and backups and erasing know it. Users' files decide its kind.
     */
    if (json_flag(translation->values, "persistence.nextcloudData.enabled", false)) {
        json_object *data = translation_take(translation, "persistence.nextcloudData");
        json_put(translation->values, "persistence",
                 json_merge(translation->arena, json_at(translation->values, "persistence"),
                            json_pick(translation->arena, data, TEXTS("size", "storageClass"))));
        translation_leave_out(translation, "persistence.nextcloudData",
                              "one volume of its size and class holds everything");
    }
    translation_move_text(translation, "persistence.size", "persistence.size", QUANTITY);
    translation_move_text(translation, "persistence.storageClass", "persistence.storageClass",
                          "^-$|" NAME);
    translation_move_text(translation, "persistence.accessMode", "persistence.accessMode",
                          "^ReadWrite(Once|Many)$");
    array_each (path, others)
        if (translation_take(translation, *path))
            translation_leave_out(translation, *path, ELSEWHERE);
}

static void carry_resources(struct translation *translation)
{
    static const char *const kinds[] = {"resources.requests", "resources.limits"};

    array_each (path, kinds) {
        json_object *figures = json_build(translation->arena, "{}");
        json_each_member (figure, translation_take_texts(translation, *path))
            if (text_matches(json_text(figure.value, ""), QUANTITY))
                json_put(figures, figure.key, figure.value);
            else
                translation_leave_out(translation,
                                      text_format(translation->arena, "%s.%s", *path, figure.key),
                                      "it is no quantity");
        if (json_count(figures) > 0)
            translation_set(translation, *path, figures);
    }
    translation_leave_rest(translation, "resources", NULL,
                           "spec.resources has only requests and limits");
}

static void carry_replicas(struct translation *translation)
{
    json_object *replicas = json_at(translation->values, "replicaCount");
    json_object *spec = translation->spec;

    if (!json_object_is_type(replicas, json_type_int) || json_integer(replicas, "", 0) < 0)
        return;
    bool are_several = json_integer(replicas, "", 0) > 1;
    if (are_several && (!json_flag(spec, "redis.enabled", false) ||
                        text_equal(json_text(spec, "database.type"), "sqlite") ||
                        !text_equal(json_text(spec, "persistence.accessMode"), "ReadWriteMany")))
        translation_leave_out(
            translation, "replicaCount",
            "several pods need Redis, a database server and a ReadWriteMany volume");
    else
        translation_set(translation, "replicas", replicas);
    translation_take(translation, "replicaCount");
}

static void carry_scheduling(struct translation *translation)
{
    json_object *tolerations = json_build(translation->arena, "[]");

    translation_set(translation, "scheduling.nodeSelector",
                    translation_take_texts(translation, "nodeSelector"));
    translation_move_text(translation, "priorityClassName", "scheduling.priorityClassName", NAME);
    json_each (toleration, translation_take(translation, "tolerations")) {
        json_put(toleration, "value",
                 json_string(translation->arena, json_spelling(toleration, "value")));
        json_append(tolerations,
                    json_pick(translation->arena, toleration,
                              TEXTS("key", "operator", "value", "effect", "tolerationSeconds")));
    }
    if (json_count(tolerations) > 0)
        translation_set(translation, "scheduling.tolerations", tolerations);
}

/* Every instance runs its background jobs, in a CronJob unless the sidecar has more to do. */
static void carry_cron(struct translation *translation)
{
    json_object *values = translation->values;
    bool is_sidecar = !text_equal(json_text(values, "cronjob.type"), "cronjob");

    if (!json_flag(translation_take(translation, "cronjob.enabled"), "", true)) {
        translation_take(translation, "cronjob");
        translation_leave_out(translation, "cronjob.enabled", "background jobs run all the same");
        return;
    }
    translation_take(translation, "cronjob.type");
    translation_take(translation, is_sidecar ? "cronjob.cronjob" : "cronjob.sidecar");
    if (is_sidecar && !json_at(values, "cronjob.sidecar.command") &&
        !json_at(values, "cronjob.sidecar.lifecycle"))
        translation_leave_rest(translation, "cronjob.sidecar", NULL,
                               "a CronJob takes the sidecar's place");
}

void carry_pod(struct translation *translation)
{
    carry_image(translation);
    carry_volume(translation);
    carry_resources(translation);
    carry_replicas(translation);
    carry_scheduling(translation);
    carry_cron(translation);
}
