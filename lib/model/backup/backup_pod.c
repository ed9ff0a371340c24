/* Which containers a task has, and what each of them may see. Their scripts are in conf/backup. */
#include "lib/model/backup/backup_pod.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/backup/backup_scripts.h"
#include "lib/model/backup/backup_source.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/parts/pod_template.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/test_copy.h"

#define CERTIFICATE_KEY "ca.crt"

EMBED_FILE(backup_template, "conf/pods/backup.yaml");
EMBED_FILE(backup_containers, "conf/pods/backup-containers.yaml");

enum access { WRITABLE, READ_ONLY };

struct builder {
    struct arena *arena;
    const struct backup_order *order;
    struct backup_source source;
    const char *secret; /* the task's own */
    bool is_backup, is_restore, is_rollback, is_first, is_import, has_objects;
    json_object *templates, *pod;
    json_object *container; /* the one that was added last */
};

static bool has_other_object_store(json_object *values)
{
    json_object *variables = json_at(values, "nextcloud.extraEnv");
    json_object *bucket = json_find(variables, "name", "OBJECTSTORE_S3_BUCKET");

    if (json_flag(values, "nextcloud.objectStore.s3.enabled", false) ||
        json_flag(values, "nextcloud.objectStore.swift.enabled", false) ||
        json_find(variables, "name", "OBJECTSTORE_SWIFT_URL"))
        return true;
    if (bucket)
        return !text_matches(json_text(bucket, "valueFrom.secretKeyRef.name"),
                             "-" PART_COPY("s3") "$");
    json_each_member (file, json_at(values, "nextcloud.configs"))
        if (text_matches(json_text(file.value, ""), "['\"]objectstore(_multibucket)?['\"]"))
            return true;
    return false;
}

static const char *mount_within_data(json_object *values)
{
    SCOPED_ARENA(scratch);
    const char *data = text_format(scratch, "%s/", backup_source_data_path(scratch, values));

    json_each (mount, json_at(values, "nextcloud.extraVolumeMounts")) {
        const char *path = text_or(json_text(mount, "mountPath"), "");
        if (text_starts_with(text_format(scratch, "%s/", path), data))
            return path;
    }
    return NULL;
}

bool backup_pod_check(json_object *values, bool has_bucket, struct error *error)
{
    const char *mount = mount_within_data(values);

    if (!json_flag(values, "persistence.enabled", false))
        return refuse(error, REASON_INVALID_SPEC,
                      "spec.persistence.enabled is false, so there is no volume to back up; "
                      "switch spec.backups.data off");
    if (has_bucket && has_other_object_store(values))
        return refuse(error, REASON_INVALID_SPEC,
                      "spec.helm.values puts the files in an object store, and a backup reads only "
                      "that of spec.s3; switch spec.backups.data off");
    if (has_bucket && mount)
        return refuse(
            error, REASON_INVALID_SPEC,
            "spec.helm.values.nextcloud.extraVolumeMounts mounts %s in the data folder, and "
            "a backup would leave it out; mount it elsewhere, or switch spec.backups.data off",
            mount);
    return true;
}

/* Kubernetes expands $(NAME) in a variable or a command, and takes $$ for a dollar. */
static const char *literal(struct arena *arena, const char *text)
{
    const char *dollar = strchr(text, '$');

    if (!dollar)
        return text;
    const char *escaped = "";
    for (; dollar; text = dollar + 1, dollar = strchr(text, '$'))
        escaped = text_format(arena, "%s%.*s$$", escaped, (int)(dollar - text), text);
    return text_format(arena, "%s%s", escaped, text);
}

static void set(const struct builder *builder, const char *name, const char *value)
{
    json_append(json_at(builder->container, "env"),
                json_build(builder->arena, "{name: %s, value: %s}", name,
                           literal(builder->arena, text_or(value, ""))));
}

static void set_flag(const struct builder *builder, const char *name, bool is_on)
{
    set(builder, name, is_on ? "yes" : NULL);
}

static void set_from(const struct builder *builder, const char *name, const char *secret,
                     const char *key, bool is_optional)
{
    json_append(
        json_at(builder->container, "env"),
        json_build(builder->arena,
                   "{name: %s, valueFrom: {secretKeyRef: {name: %s, key: %s, optional: %p}}}", name,
                   secret, key, json_boolean(builder->arena, is_optional)));
}

static void mount(const struct builder *builder, struct source_folder folder, const char *path,
                  enum access access)
{
    json_append(json_at(builder->container, "volumeMounts"),
                json_build(builder->arena, "{name: %s, subPath: %s, mountPath: %s, readOnly: %p}",
                           folder.volume, folder.sub_path, path,
                           json_boolean(builder->arena, access == READ_ONLY)));
}

static void mount_whole(const struct builder *builder, const char *volume, const char *path,
                        enum access access)
{
    mount(builder, (struct source_folder){volume}, path, access);
}

static void add_empty_volume(const struct builder *builder, const char *name, const char *medium)
{
    json_append(json_at(builder->pod, "spec.volumes"),
                json_build(builder->arena, "{name: %s, emptyDir: {medium: %s}}", name, medium));
}

/* `list` is where in the pod it goes. */
static void add_container(struct builder *builder, const char *list, const char *name,
                          const char *script)
{
    struct arena *arena = builder->arena;
    json_object *containers = json_at(builder->pod, list);
    const char *scratch = text_format(arena, "%s-tmp", name);
    json_object *container = json_merge(arena, json_member(builder->templates, "all"),
                                        json_member(builder->templates, name));

    json_append(containers,
                json_merge(arena, container,
                           json_build(arena, "{name: %s, command: ['sh', '/scripts/main.sh', %s]}",
                                      name, script)));
    builder->container = json_element(containers, json_count(containers) - 1);
    add_empty_volume(builder, scratch, NULL);
    mount_whole(builder, scratch, "/tmp", WRITABLE);
}

static void describe_task(const struct builder *builder)
{
    const struct backup_order *order = builder->order;
    const struct backup_source *source = &builder->source;
    bool is_unlimited = order->task->cause == CAUSE_UPGRADE;

    set(builder, "REASON", backup_state_cause_names[order->task->cause]);
    set(builder, "MAX_PAUSE",
        text_format(builder->arena, "%ld",
                    is_unlimited ? BACKUP_DEADLINE_SECONDS : order->max_pause));
    set_flag(builder, "HAS_PODS", order->has_pods);
    set_flag(builder, "HAS_OBJECTS", builder->has_objects);
    set_flag(builder, "ON_VOLUME", !order->repository && !builder->is_import);
    set_flag(builder, "IS_FIRST", builder->is_first);
    set_flag(builder, "IS_IMPORT", builder->is_import);
    set_flag(builder, "IS_ROLLBACK", builder->is_rollback);
    set(builder, "DATABASE", source->database);
    set(builder, "SQLITE_FILE", source->sqlite_file);
    set(builder, "LOGIN",
        source->is_managed                            ? "managed"
        : source->login_secret || source->sqlite_file ? "given"
                                                      : "config");
}

/* A container that serves the requests of the container `restic`, through pipes which that makes.
 */
static void add_peer(struct builder *builder, const char *name, const char *script)
{
    const char *pipes = text_format(builder->arena, "%s-pipes", name);

    add_empty_volume(builder, pipes, "Memory");
    builder->container = json_element(json_at(builder->pod, "spec.containers"), 0);
    mount_whole(builder, pipes, text_format(builder->arena, "/pipes/%s", name), WRITABLE);
    add_container(builder, "spec.containers", name, script);
    mount_whole(builder, pipes, "/pipes", READ_ONLY);
    describe_task(builder);
}

static const char *repository_path(const struct builder *builder)
{
    const struct repository *repository = builder->order->repository;
    return text_format(builder->arena, "%s/%s", repository->bucket, repository->path);
}

/* Go adds what it finds in this folder to the image's own authorities. */
static void trust_certificate(const struct builder *builder)
{
    if (builder->order->repository->certificate)
        set(builder, "SSL_CERT_DIR", "/scripts/authority");
}

static void give_rclone_the_bucket(const struct builder *builder)
{
    const struct repository *repository = builder->order->repository;

    set(builder, "REPOSITORY", repository_path(builder));
    set(builder, "RCLONE_CONFIG", "/dev/null");
    set(builder, "RCLONE_CACHE_DIR", "/tmp/cache");
    set(builder, "RCLONE_CONFIG_BUCKET_TYPE", "s3");
    set(builder, "RCLONE_CONFIG_BUCKET_NO_CHECK_BUCKET", "true");
    set(builder, "RCLONE_CONFIG_BUCKET_PROVIDER", repository->endpoint ? "Other" : "AWS");
    set(builder, "RCLONE_CONFIG_BUCKET_ENDPOINT", repository->endpoint);
    set(builder, "RCLONE_CONFIG_BUCKET_REGION", repository->region);
    set_from(builder, "RCLONE_CONFIG_BUCKET_ACCESS_KEY_ID", builder->secret, "accessKey", false);
    set_from(builder, "RCLONE_CONFIG_BUCKET_SECRET_ACCESS_KEY", builder->secret, "secretKey",
             false);
    trust_certificate(builder);
}

static void give_restic_the_bucket(const struct builder *builder)
{
    const struct repository *repository = builder->order->repository;

    set(builder, "RESTIC_REPOSITORY",
        text_format(builder->arena, "s3:%s/%s",
                    text_or(repository->endpoint, "https://s3.amazonaws.com"),
                    repository_path(builder)));
    set(builder, "AWS_DEFAULT_REGION", repository->region);
    set_from(builder, "AWS_ACCESS_KEY_ID", builder->secret, "accessKey", false);
    set_from(builder, "AWS_SECRET_ACCESS_KEY", builder->secret, "secretKey", false);
    set_from(builder, "RESTIC_PASSWORD", builder->secret, "password", false);
    set_from(builder, "PREVIOUS_PASSWORD", builder->secret, "previousPassword", true);
    trust_certificate(builder);
}

static void add_folders(struct builder *builder)
{
    const struct backup_source *source = &builder->source;
    const struct source_folder folders[] = {source->html, source->config, source->custom_apps,
                                            source->themes, source->data};

    add_container(builder, "spec.initContainers", "folders", "folders");
    json_each (volume, source->volumes) {
        const char *name = json_text(volume, "name");
        mount_whole(builder, name, text_format(builder->arena, "/volumes/%s", name), WRITABLE);
    }
    array_each (folder, folders) {
        const char *path =
            text_format(builder->arena, "/volumes/%s/%s", folder->volume, folder->sub_path);
        json_append(json_at(builder->container, "command"),
                    json_string(builder->arena, literal(builder->arena, path)));
    }
}

/* All that a snapshot has from the volume, but for the data folder. */
static void mount_settings_and_apps(const struct builder *builder, enum access access)
{
    mount(builder, builder->source.config, "/nextcloud/config", access);
    mount(builder, builder->source.custom_apps, "/nextcloud/custom_apps", access);
    mount(builder, builder->source.themes, "/nextcloud/themes", access);
}

static void add_restic(struct builder *builder)
{
    const struct backup_order *order = builder->order;
    enum access access = builder->is_restore ? WRITABLE : READ_ONLY;

    add_container(builder, "spec.containers", BACKUP_REPORTING_CONTAINER,
                  builder->is_import ? "import" : backup_state_task_names[order->task->kind]);
    describe_task(builder);
    if (order->repository)
        give_restic_the_bucket(builder);
    if (order->task->kind == TASK_LIST)
        set_flag(builder, "ONLY_READS", order->record->restore.stage == RESTORE_LOOKING);
    if (order->task->kind == TASK_TIDY) {
        set(builder, "FORGOTTEN", json_join(builder->arena, order->forgotten, " "));
        set_flag(builder, "VERIFIES", order->task->verifies);
    }
    if (builder->is_import)
        return;
    if (builder->is_backup) {
        set(builder, "VERSION", order->version);
        mount_whole(builder, "private", "/private", READ_ONLY);
    } else if (builder->is_restore) {
        set(builder, "SNAPSHOT", order->restore->snapshot);
    } else {
        return;
    }
    mount_settings_and_apps(builder, access);
    mount_whole(builder, "dump", "/nextcloud/database", access);
    mount_whole(builder, "operator", "/nextcloud/operator", WRITABLE);
    if (!order->repository)
        mount(builder, builder->source.data, "/rollback", WRITABLE);
    else if (!builder->is_rollback)
        mount(builder, builder->source.data, "/nextcloud/data", access);
}

static void give_database_login(const struct builder *builder)
{
    const char *secret = builder->source.login_secret;

    if (!secret)
        return;
    set_from(builder, "DB_ADDRESS", secret, "address", false);
    set_from(builder, "DB_NAME", secret, "name", false);
    set_from(builder, "DB_USER", secret, "user", false);
    set_from(builder, "DB_PASSWORD", secret, "password", false);
}

/* What config.php and the database are to say in place of their source's. */
static void describe_new_home(const struct builder *builder)
{
    struct arena *arena = builder->arena;
    const struct origin *origin = &builder->order->record->origin;

    set(builder, "ORIGIN", origin->id);
    set_flag(builder, "SOURCE_LIVES", origin->nextcloud || origin->is_test_copy);
    set(builder, "TEST_COPY",
        origin->is_test_copy ? json_print(arena, test_copy_rules(arena)) : NULL);
    give_database_login(builder);
    if (builder->source.objects_secret)
        set_from(builder, "FILES_BUCKET", builder->source.objects_secret, "bucket", false);
    if (builder->is_import)
        mount_whole(builder, "dump", "/nextcloud/database", WRITABLE);
}

static void describe_tls(const struct builder *builder)
{
    json_each (variable, builder->source.tls_variables)
        json_append(json_at(builder->container, "env"), variable);
}

static void mount_authorities(const struct builder *builder)
{
    json_each (volume, builder->source.authorities) {
        const char *name = json_text(volume, "name");
        json_append(json_at(builder->pod, "spec.volumes"), volume);
        mount_whole(builder, name, text_format(builder->arena, "/%s", name), READ_ONLY);
    }
}

static void add_nextcloud(struct builder *builder)
{
    add_peer(builder, "nextcloud", builder->is_backup ? "nextcloud-backup" : "nextcloud-restore");
    mount_settings_and_apps(builder, WRITABLE);
    mount(builder, builder->source.data, "/nextcloud/data", WRITABLE);
    mount_whole(builder, "login", "/login", WRITABLE);
    mount_authorities(builder);
    describe_tls(builder);
    set(builder, "DATA_FOLDER", backup_source_data_path(builder->arena, builder->order->values));
    if (builder->is_backup)
        return;
    if (builder->is_first)
        describe_new_home(builder);
    set(builder, "VERSION", builder->order->version);
    mount(builder, builder->source.html, "/html", WRITABLE);
    set(builder, "REDIS", builder->source.redis);
    json_each (variable, builder->source.redis_variables)
        json_append(json_at(builder->container, "env"), variable);
}

static void add_database(struct builder *builder)
{
    const struct backup_source *source = &builder->source;

    add_peer(builder, "database", source->database);
    mount_whole(builder, "dump", "/nextcloud/database", WRITABLE);
    mount_whole(builder, "login", "/login", READ_ONLY);
    describe_tls(builder);
    /* Even a reader writes to the index of the write-ahead log. */
    if (source->sqlite_file)
        mount(builder, source->data, "/nextcloud/data", WRITABLE);
    give_database_login(builder);
}

static void add_objects(struct builder *builder)
{
    static const struct {
        const char *variable, *key;
        bool is_optional;
    } variables[] = {
        {"FILES_BUCKET", "bucket", false},
        {"FILES_ADDRESS", "address", true},
        {"FILES_USE_SSL", "useSsl", true},
        {"FILES_PATH_STYLE", "usePathStyle", true},
        {"FILES_REGION", "region", true},
        {"RCLONE_CONFIG_FILES_ACCESS_KEY_ID", "accessKey", false},
        {"RCLONE_CONFIG_FILES_SECRET_ACCESS_KEY", "secretKey", false},
    };
    json_object *instance = builder->order->instance;

    add_peer(builder, "objects", "objects");
    give_rclone_the_bucket(builder);
    if (builder->order->task->kind == TASK_TIDY)
        return;
    set(builder, "FILES_PREFIX",
        object_prefix_of(builder->arena, object_address(instance), builder->order->record));
    array_each (row, variables)
        set_from(builder, row->variable, builder->source.objects_secret, row->key,
                 row->is_optional);
}

/* A volume that only one node can mount is on the node of Nextcloud's pod. */
static json_object *affinity_of(const struct builder *builder)
{
    const struct backup_order *order = builder->order;
    json_object *access_mode = json_member(order->record->placement, PLACE_ACCESS_MODE);
    json_object *affinity = json_build(builder->arena, "{nodeAffinity: %p}",
                                       json_at(order->values, "affinity.nodeAffinity"));

    if (builder->is_backup && order->has_pods &&
        !text_equal(json_text(access_mode, ""), "ReadWriteMany"))
        json_put(affinity, "podAffinity",
                 json_build(builder->arena,
                            "{requiredDuringSchedulingIgnoredDuringExecution: [{"
                            "   topologyKey: 'kubernetes.io/hostname',"
                            "   labelSelector: {matchLabels: {%s: %s, %s: 'app'}}}]}",
                            LABEL_INSTANCE, object_name(order->instance), LABEL_COMPONENT));
    return affinity;
}

/* The keys of the Secret that every container may read. */
static json_object *script_items(const struct builder *builder)
{
    const struct repository *repository = builder->order->repository;
    json_object *items = json_build(builder->arena, "[]");

    json_each_member (script, backup_scripts_all(builder->arena))
        json_append(items,
                    json_build(builder->arena, "{key: %s, path: %s}", script.key, script.key));
    if (repository && repository->certificate)
        json_append(items, json_build(builder->arena, "{key: %s, path: %s}", CERTIFICATE_KEY,
                                      "authority/" CERTIFICATE_KEY));
    return items;
}

/* A managed server's own image has the client that suits it. SQLite's is PHP. */
static const char *client_image(const struct builder *builder)
{
    const struct backup_order *order = builder->order;
    const char *pinned = json_text(order->record->images, PART_POSTGRESQL);

    if (builder->source.sqlite_file)
        return NULL;
    if (builder->source.is_managed && pinned)
        return pinned;
    return json_text(order->images, text_equal(builder->source.database, "mysql")
                                        ? "mariadbClient"
                                        : "postgresqlClient");
}

static void fill_templates(struct builder *builder)
{
    struct arena *arena = builder->arena;
    const struct backup_order *order = builder->order;
    json_object *like_nextcloud = pod_template_settings(arena, order->values);
    const char *client = client_image(builder);
    json_object *settings = json_merge(
        arena, like_nextcloud,
        json_build(arena,
                   "{instance: %s, name: %s, scripts: %p, affinity: %p, dnsConfig: %p,"
                   " resticImage: %p, rcloneImage: %p, databaseImage: %s, databasePullPolicy: %s}",
                   object_name(order->instance), builder->secret, script_items(builder),
                   affinity_of(builder), json_at(order->values, "dnsConfig"),
                   json_at(order->images, "restic"), json_at(order->images, "rclone"),
                   text_or(client, json_text(like_nextcloud, "image")),
                   client ? NULL : json_text(like_nextcloud, "pullPolicy")));

    json_put(settings, "fsGroup", builder->source.fs_group);
    builder->templates = pod_template_fill(arena, backup_containers, settings);
    builder->pod = pod_template_fill(arena, backup_template, settings);
    json_set(builder->pod, "metadata.labels",
             json_merge(arena, json_at(order->values, "podLabels"),
                        json_at(builder->pod, "metadata.labels")));
}

static void add_containers(struct builder *builder)
{
    const struct backup_order *order = builder->order;

    if (order->repository) {
        add_container(builder, "spec.initContainers", "probe", "probe");
        give_rclone_the_bucket(builder);
    }
    if (builder->is_restore || (builder->is_backup && order->task->cause == CAUSE_RESTORE))
        add_folders(builder);
    add_restic(builder);
    if (builder->is_backup || builder->is_restore) {
        json_each (volume, builder->source.volumes)
            json_append(json_at(builder->pod, "spec.volumes"), volume);
        add_nextcloud(builder);
        add_database(builder);
    }
    if (builder->has_objects)
        add_objects(builder);
}

json_object *backup_pod_job(struct arena *arena, const struct backup_order *order)
{
    SCOPED_ARENA(scratch);
    enum task_kind kind = order->task->kind;
    json_object *job = part_new(arena, KIND_JOB, order->instance, PART_BACKUP);
    struct builder builder = {
        .arena = scratch,
        .order = order,
        .source = backup_source_read(scratch, object_name(order->instance), order->values),
        .secret = object_name(job),
        .is_backup = kind == TASK_BACKUP,
        .is_restore = kind == TASK_RESTORE,
        .is_rollback = kind == TASK_RESTORE && order->restore->is_rollback,
        .is_first = order->record->restore.is_first,
        .is_import = order->record->restore.is_first && order->record->origin.import_version,
    };

    builder.has_objects = builder.source.objects_secret && order->repository && kind != TASK_LIST &&
                          !builder.is_rollback;
    fill_templates(&builder);
    add_containers(&builder);
    object_set_annotation(job, ANNOTATION_TASK, order->task->id);
    json_put(job, "spec",
             json_build(scratch, "{backoffLimit: 0, activeDeadlineSeconds: %d, template: %p}",
                        BACKUP_DEADLINE_SECONDS, builder.pod));
    return job;
}

json_object *backup_pod_secret(struct arena *arena, const struct backup_order *order)
{
    const struct repository *repository =
        order->repository ? order->repository : &(struct repository){0};
    json_object *own = json_build(
        arena,
        "{accessKey: %s, secretKey: %s, password: %s, previousPassword: %s, %s: %s, %s: %s, kit: "
        "%s}",
        repository->access_key, repository->secret_key, repository->password,
        repository->previous_password, CERTIFICATE_KEY, repository->certificate, "applied.json",
        text_or(json_text(order->record->object, "data.applied"), "{}"), text_or(order->kit, ""));
    json_object *secret = part_new_secret(arena, order->instance, PART_BACKUP,
                                          json_merge(arena, backup_scripts_all(arena), own));

    object_set_annotation(secret, ANNOTATION_TASK, order->task->id);
    return secret;
}
