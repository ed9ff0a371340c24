/* Which containers a task has, and above all what each of them cannot see. */
#include "t/unit/harness.h"

#include <dirent.h>

#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/backup/backup_pod.h"
#include "lib/model/backup/backup_scripts.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/values.h"

#define SQLITE "{database: {type: sqlite, managed: false}}"
#define MANAGED "{database: {type: postgresql, managed: true}}"
#define MYSQL "{database: {type: mysql, managed: false, credentialsSecret: db}}"
#define IN_S3 \
    "{database: {type: sqlite, managed: false}, s3: {enabled: true, credentialsSecret: s}}"

static const struct repository repository = {
    .endpoint = "https://s3.example",
    .bucket = "b$(HOME)",
    .path = "ns/nc-1",
    .access_key = "hidden-id",
    .secret_key = "hidden-key",
    .password = "hidden-password",
    .previous_password = "hidden-before",
};

static struct backup_order order_for(struct arena *arena, enum task_kind kind, const char *spec)
{
    static const struct restore restore = {.snapshot = "0123abcd"};
    struct backup_task *task = arena_alloc(arena, sizeof *task);
    struct record *record = arena_alloc(arena, sizeof *record);
    struct error error;
    json_object *effective = spec_resolve(arena, tree(spec), NULL, &error);

    about(spec);
    expect(effective);
    *task = (struct backup_task){.kind = kind, .id = "t1"};
    *record = (struct record){.object = tree("{data: {applied: '{\"installed\":true}'}}"),
                              .images = tree("{postgresql: pinned}"),
                              .placement = placement_decide(arena, effective, NULL, NULL, &error)};
    struct values_input input = {{"ns", "nc"},
                                 effective,
                                 &(struct pinned_version){"33.0.2", "nextcloud:33"},
                                 record->placement};
    return (struct backup_order){
        .task = task,
        .instance = tree("{metadata: {name: nc, namespace: ns}}"),
        .values = values_build(arena, &input),
        .record = record,
        .images = tree("{restic: restic, rclone: rclone, mariadbClient: mariadb}"),
        .has_pods = kind == TASK_BACKUP,
        .repository = &repository,
        .version = "33.0.2",
        .max_pause = 120,
        .restore = &restore,
    };
}

static json_object *pod_for(struct arena *arena, const struct backup_order *order)
{
    return json_at(backup_pod_job(arena, order), "spec.template.spec");
}

static json_object *containers_of(struct arena *arena, json_object *pod)
{
    json_object *all = json_copy(arena, json_at(pod, "initContainers"));

    json_each (container, json_at(pod, "containers"))
        json_append(all, container);
    return all;
}

static json_object *member_of(json_object *pod, const char *container, const char *list)
{
    return json_at(json_find(json_at(pod, "containers"), "name", container), list);
}

static const char *variable(json_object *pod, const char *container, const char *name)
{
    return json_text(json_find(member_of(pod, container, "env"), "name", name), "value");
}

static json_object *mount_at(json_object *pod, const char *container, const char *path)
{
    return json_find(member_of(pod, container, "volumeMounts"), "mountPath", path);
}

static const struct {
    enum task_kind kind;
    const char *spec, *containers;
} tasks[] = {
    {TASK_LIST, IN_S3, "probe=rclone restic=restic"},
    {TASK_TIDY, MANAGED, "probe=rclone restic=restic"},
    {TASK_TIDY, IN_S3, "probe=rclone restic=restic objects=rclone"},
    {TASK_BACKUP, MANAGED, "probe=rclone restic=restic nextcloud=own database=pinned"},
    {TASK_BACKUP, MYSQL, "probe=rclone restic=restic nextcloud=own database=mariadb"},
    {TASK_RESTORE, IN_S3,
     "probe=rclone folders=own restic=restic nextcloud=own database=own objects=rclone"},
};

TEST(each_task_has_its_containers)
{
    array_each (row, tasks) {
        struct backup_order order = order_for(arena, row->kind, row->spec);
        json_object *pod = pod_for(arena, &order), *seen = tree("[]");

        json_each (container, containers_of(arena, pod)) {
            const char *image = json_text(container, "image");
            const char *script = json_text(json_element(json_at(container, "command"), 2), "");
            bool is_own = text_equal(image, "docker.io/library/nextcloud:33");

            json_append(seen,
                        json_string(arena, text_format(arena, "%s=%s", json_text(container, "name"),
                                                       is_own ? "own" : image)));
            expect(json_member(backup_scripts_all(arena), text_format(arena, "%s.sh", script)));
            expect(json_count(json_at(container, "resources.requests")) == 2 &&
                   json_count(json_at(container, "resources.limits")) == 2);
            expect(json_flag(container, "securityContext.readOnlyRootFilesystem", false));
            json_each (mount, json_at(container, "volumeMounts"))
                expect(json_find(json_at(pod, "volumes"), "name", json_text(mount, "name")));
        }
        expect_text(json_join(arena, seen, " "), row->containers);
        expect_number(json_find(json_at(pod, "volumes"), "name", "nextcloud-main") != NULL,
                      row->kind == TASK_BACKUP || row->kind == TASK_RESTORE);
    }
}

TEST(only_restic_and_rclone_get_the_keys)
{
    array_each (row, tasks) {
        struct backup_order order = order_for(arena, row->kind, row->spec);
        json_object *pod = pod_for(arena, &order);

        expect_no_mention(json_print(arena, pod), "hidden");
        json_each (container, containers_of(arena, pod))
            expect_number(json_find(json_at(container, "env"), "valueFrom.secretKeyRef.name",
                                    "nc-backup") != NULL,
                          text_is_among(json_text(container, "image"), TEXTS("restic", "rclone")));
        json_each (volume, json_at(pod, "volumes")) {
            expect(!json_at(volume, "secret") || json_count(json_at(volume, "secret.items")) > 0);
            json_each (item, json_at(volume, "secret.items"))
                expect(text_matches(json_text(item, "key"), "\\.(sh|php|awk|sql|json)$|^kit$"));
        }
    }
}

TEST(a_backup_reads_the_volume_beside_nextcloud)
{
    struct backup_order order = order_for(arena, TASK_BACKUP, MANAGED);
    json_object *pod = pod_for(arena, &order);

    expect_fields(mount_at(pod, "restic", "/nextcloud/data"), "{subPath: data, readOnly: true}");
    expect_fields(mount_at(pod, "nextcloud", "/pipes"), "{readOnly: true}");
    expect_text(variable(pod, "nextcloud", "MAX_PAUSE"), "120");
    expect_text(variable(pod, "restic", "RESTIC_REPOSITORY"),
                "s3:https://s3.example/b$$(HOME)/ns/nc-1");
    expect_fields(pod, "{securityContext: {runAsUser: 33, fsGroup: 33}}");
    expect(json_at(pod, "affinity.podAffinity"));

    order.has_pods = false;
    expect(!json_at(pod_for(arena, &order), "affinity.podAffinity"));
    order = order_for(arena, TASK_BACKUP, "{persistence: {accessMode: ReadWriteMany}}");
    expect(!json_at(pod_for(arena, &order), "affinity.podAffinity"));
}

TEST(a_step_and_its_rollback_leave_users_files_alone)
{
    struct backup_order order = order_for(arena, TASK_BACKUP, IN_S3);

    expect_text(variable(pod_for(arena, &order), "objects", "FILES_PREFIX"), "ns/nc/");
    order.task = &(struct backup_task){TASK_BACKUP, CAUSE_UPGRADE, "t1"};
    order.repository = NULL;
    order.max_pause = 0;
    json_object *pod = pod_for(arena, &order);
    expect_number(json_count(containers_of(arena, pod)), 3);
    expect(mount_at(pod, "restic", "/rollback") && !mount_at(pod, "restic", "/nextcloud/data"));
    expect_text(variable(pod, "nextcloud", "MAX_PAUSE"), "86400");

    order = order_for(arena, TASK_RESTORE, IN_S3);
    order.restore = &(struct restore){.snapshot = "0123abcd", .is_rollback = true};
    pod = pod_for(arena, &order);
    expect(!member_of(pod, "objects", "") && !mount_at(pod, "restic", "/nextcloud/data"));
}

TEST(the_secret_has_what_the_job_reads)
{
    struct backup_order order = order_for(arena, TASK_BACKUP, SQLITE);
    json_object *secret = backup_pod_secret(arena, &order);
    DIR *folder = opendir(SOURCE_ROOT "/conf/backup");

    expect_text(secret_value(arena, secret, "previousPassword"), "hidden-before");
    expect_text(secret_value(arena, secret, "applied.json"), "{\"installed\":true}");
    expect_text(object_annotation(secret, ANNOTATION_TASK), "t1");
    expect(folder);
    for (struct dirent *file; folder && (file = readdir(folder));) {
        about(file->d_name);
        expect(file->d_name[0] == '.' || secret_value(arena, secret, file->d_name));
    }
    if (folder)
        closedir(folder);
}

#define IN_VALUES(fields) "{helm: {values: {nextcloud: {" fields "}}}}"

TEST(only_what_cannot_work_is_refused)
{
    static const char foreign[] =
        "{helm: {values: {nextcloud: {objectStore: {s3: {enabled: true}}}}}}";
    static const struct {
        const char *spec;
        bool has_bucket;
        const char *outcome;
    } rows[] = {
        {IN_S3, true, "ok"},
        {foreign, true, "InvalidSpec"},
        {foreign, false, "ok"},
        {IN_VALUES("configs: {a.config.php: \"['objectstore' => []]\"}"), true, "InvalidSpec"},
        {IN_VALUES("extraVolumeMounts: [{mountPath: /var/www/html/data/a}]"), true, "InvalidSpec"},
        {IN_VALUES("extraVolumeMounts: [{mountPath: /var/www/html/data/a}]"), false, "ok"},
        {IN_VALUES("extraVolumeMounts: [{mountPath: /var/www/html/data2}]"), true, "ok"},
        {IN_VALUES("datadir: /d/, extraVolumeMounts: [{mountPath: /d}]"), true, "InvalidSpec"},
        {"{helm: {values: {nextcloud: {extraEnv: [{name: OBJECTSTORE_S3_BUCKET, value: b}]}}}}",
         true, "InvalidSpec"},
    };

    array_each (row, rows) {
        json_object *values = order_for(arena, TASK_BACKUP, row->spec).values;
        expect_text(outcome(backup_pod_check(values, row->has_bucket, error), error), row->outcome);
    }
    expect_text(
        outcome(backup_pod_check(tree("{persistence: {enabled: false}}"), true, error), error),
        "InvalidSpec");
}
