/* What keeps a pod from running, in the words of Kubernetes 1.34. */
#include "t/unit/harness.h"

#include "lib/model/api/kind.h"
#include "lib/model/instance/obstacles/install_obstacle.h"
#include "lib/model/instance/obstacles/pod_obstacle.h"
#include "lib/model/instance/obstacles/volume_obstacle.h"

#define UNSCHEDULED(message) "{conditions: [{type: PodScheduled, message: '" message "'}]}"
#define CONTAINER(fields) "{containerStatuses: [{name: c, image: 'nc:9', " fields "}]}"
#define WAITING(reason, message) \
    CONTAINER("state: {waiting: {reason: " reason ", message: '" message "'}}")
#define ENDED(reason) "{terminated: {reason: " reason ", exitCode: 137}}"
#define BACKING_OFF(reason, delay)                                          \
    CONTAINER("state: {waiting: {reason: CrashLoopBackOff, message: " delay \
              "}}, lastState: " ENDED(reason))
#define RUNNING_AFTER(reason) \
    CONTAINER("state: {running: {startedAt: t}}, lastState: " ENDED(reason))
#define AT(minute) "'1970-01-01T00:" minute ":00Z'"
#define EVENT(reason, first, last, message)                              \
    "{metadata: {creationTimestamp: " AT(first) "}, lastTimestamp: " AT( \
        last) ", reason: " reason ", message: '" message "'}"
#define ONE_EVENT(reason, message) "[" EVENT(reason, "00", "00", message) "]"

struct row {
    const char *given, *reason, *mention;
    bool is_lasting;
};

static void expect_obstacle(struct obstacle obstacle, const struct row *row)
{
    about(row->given);
    expect_text(text_or(reason_name(obstacle.reason), "none"), text_or(row->reason, "none"));
    expect_number(obstacle.is_lasting, row->is_lasting);
    expect_number(obstacle_is_reason(obstacle.reason), row->reason != NULL);
    if (row->mention)
        expect_mention(obstacle.message, row->mention);
}

static struct obstacle of_status(struct arena *arena, const char *status, const char *published)
{
    json_object *pod =
        kind_compact(arena, KIND_POD, json_build(arena, "{status: %p}", tree(status)));

    return pod_obstacle_in_status(arena, pod, published);
}

TEST(a_pods_status)
{
    static const struct row rows[] = {
        {WAITING("ContainerCreating", "")},
        {RUNNING_AFTER("Error")},
        {UNSCHEDULED("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.")},
        {UNSCHEDULED(
             "0/3 nodes are available: 1 node(s) had untolerated taint {tenant: acme}, 2 "
             "Insufficient nvidia.com/gpu. preemption: 0/3 nodes are available: 3 No victims."),
         "Unschedulable", "no node: Insufficient nvidia.com/gpu, node(s) had untolerated taint;"},
        {UNSCHEDULED("no nodes available to schedule pods"), "Unschedulable", "schedule pods;"},
        {UNSCHEDULED("0/1 nodes are available: persistentvolumeclaim \"x\" not found."),
         "VolumeNotBound", "\"x\" not found"},
        {WAITING("ErrImagePull", "nc:9: not found"), "ImagePullFailed",
         "the image \"nc:9\" for the container c of Nextcloud's pod cannot be pulled: the registry "
         "does not",
         true},
        {WAITING("ErrImagePull", "401 Unauthorized"), "ImagePullFailed", "pullSecrets", true},
        {WAITING("ErrImagePull", "429 Too Many Requests"), "ImagePullFailed", "limits", true},
        {WAITING("ErrImageNeverPull", "not present"), "ImagePullFailed", "Never", true},
        {WAITING("InvalidImageName", "m"), "ImagePullFailed", "no valid name", true},
        {WAITING("CreateContainerConfigError", "secret \"s\" not found"), "SecretNotFound",
         "\"s\""},
        {WAITING("CreateContainerConfigError", "configmap \"m\" not found"), "ConfigMapNotFound"},
        {WAITING("CreateContainerConfigError", "couldn''t find key k in Secret n/s"),
         "SecretKeyMissing", "key k"},
        {WAITING("CreateContainerConfigError", "image will run as root"), "ContainerNotCreated",
         "as root"},
        {BACKING_OFF("Error", "10s"), "PodFailing", "exit code 137", true},
        {BACKING_OFF("OOMKilled", "10s"), "OutOfMemory", "limits.memory", true},
        {CONTAINER("state: " ENDED("OOMKilled")), "OutOfMemory", "limits.memory"},
    };

    array_each (row, rows)
        expect_obstacle(of_status(arena, row->given, NULL), row);
}

TEST(the_message_stays_while_the_cause_does)
{
    static const struct {
        const char *first, *then;
    } rows[] = {
        {BACKING_OFF("Error", "10s"), BACKING_OFF("Error", "20s")},
        {BACKING_OFF("Error", "10s"), RUNNING_AFTER("Error")},
        {BACKING_OFF("OOMKilled", "10s"), CONTAINER("state: " ENDED("OOMKilled"))},
        {WAITING("ErrImagePull", "nc:9: not found"), WAITING("ImagePullBackOff", "Back-off")},
        {WAITING("ErrImagePull", "dial tcp 10.0.0.1:443"),
         WAITING("ImagePullBackOff", "Back-off: ErrImagePull: dial tcp 10.0.0.2:443")},
        {UNSCHEDULED("0/3 nodes are available: 1 Too many pods, 2 Insufficient cpu."),
         UNSCHEDULED(
             "0/9 nodes are available: 4 Insufficient cpu, 5 Too many pods. preemption: no")},
        {WAITING("CreateContainerError", "name 0123456789abcdef0 is reserved"),
         WAITING("CreateContainerError", "name fedcba9876543210f is reserved")},
    };

    array_each (row, rows) {
        struct obstacle first = of_status(arena, row->first, NULL);
        struct obstacle then = of_status(arena, row->then, first.message);
        about(row->then);
        expect(first.reason && then.reason == first.reason && then.is_lasting == first.is_lasting);
        expect_text(then.message, first.message);
    }
}

TEST(a_refusal_has_no_name_of_a_pod_and_no_usage)
{
    static const struct row rows[] = {
        {"pods \"nc-x1\" is forbidden: exceeded quota: q, requested: pods=1, used: pods=7, "
         "limited: pods=7",
         "QuotaExceeded",
         "refuses it: exceeded quota: q, requested: pods=1, limited: pods=7; raise"},
        {"pods \"nc-x1\" is forbidden: failed quota: q: must specify limits.cpu", "QuotaExceeded",
         "refuses it: failed quota: q: must specify limits.cpu;"},
        {"pods \"nc-x1\" is forbidden: violates PodSecurity", "PodRefused", "refuses it: violates"},
        {"create Pod nc-x1 failed error: admission webhook \"w\" denied the request: no",
         "PodRefused", "refuses it: admission webhook"},
    };

    array_each (row, rows)
        expect_obstacle(obstacle_of_refusal(arena, "it", row->given), row);
}

TEST(a_pods_events)
{
    static const struct row rows[] = {
        {ONE_EVENT("Scheduled", "m")},
        {"[" EVENT("FailedMount", "00", "00", "m") ", " EVENT("Pulling", "00", "00", "m") "]"},
        {"[" EVENT("FailedAttachVolume", "00", "00", "m") ", " EVENT("SuccessfulAttachVolume", "01",
                                                                     "01", "m") "]"},
        {ONE_EVENT("FailedMount", "SetUp failed: secret \"s\" not found"), "SecretNotFound"},
        {ONE_EVENT("FailedMount", "(combined from similar events): no path"), "VolumeNotMounted",
         "a volume: no path"},
        {ONE_EVENT("FailedCreatePodSandBox", "no address"), "ContainerNotCreated", "no address"},
        {"[" EVENT("FailedAttachVolume", "00", "00",
                   "Multi-Attach") ", " EVENT("FailedMount", "02", "02", "timed out waiting") "]",
         "VolumeNotMounted", "Multi-Attach"},
        {"[" EVENT("FailedMount", "01", "02", "second") ", " EVENT("FailedMount", "00", "03",
                                                                   "first") "]",
         "VolumeNotMounted", "second"},
        {"[" EVENT("FailedMount", "01", "02", "cured") ", " EVENT("FailedMount", "00", "09",
                                                                  "first") "]",
         "VolumeNotMounted", "first"},
    };

    array_each (row, rows)
        expect_obstacle(pod_obstacle_in_events(arena, NULL, tree(row->given)), row);
}

#define NO_CLASS ONE_EVENT("ProvisioningFailed", "storageclass.storage.k8s.io \"c\" not found")
#define ASKED "metadata: {annotations: {volume.kubernetes.io/storage-provisioner: csi}}"

TEST(a_volume_claim)
{
    static const struct row rows[] = {
        {"{now: 999}"},
        {"{class: 0, events: " NO_CLASS "}", "StorageClassNotFound", NULL, true},
        {"{events: " NO_CLASS "}"},
        {"{claim: {" ASKED "}, now: 29}"},
        {"{claim: {" ASKED "}, now: 30}", "VolumeNotBound", "the provisioner csi"},
        {"{class: 2}", "StorageClassNotFound", "no StorageClass \"c\""},
        {"{class: 2, events: " NO_CLASS "}", "StorageClassNotFound",
         "spec.persistence.storageClass", true},
        {"{class: 2, effective: {database: {postgres: {storage: {storageClass: c}}}}}",
         "StorageClassNotFound", "spec.database.postgres.storage.storageClass"},
        {"{claim: {spec: null}, events: " ONE_EVENT("FailedBinding", "m") "}",
         "NoDefaultStorageClass", "mark one", true},
        {"{claim: {spec: {storageClassName: ''}}, events: " ONE_EVENT("FailedBinding", "m") "}",
         "VolumeNotBound", "no PersistentVolume"},
        {"{events: " ONE_EVENT("ProvisioningFailed", "the pool is full") "}", "VolumeNotBound",
         "the pool is full"},
    };

    array_each (row, rows) {
        json_object *seen =
            tree_over("{claim: {metadata: {name: nc-postgresql, creationTimestamp: " AT(
                          "00") "}, spec: {storageClassName: c}}}",
                      row->given);
        struct volume_obstacle_facts facts = {
            json_at(seen, "claim"), json_at(seen, "events"),
            (enum class_presence)json_integer(seen, "class", CLASS_EXISTS),
            json_at(seen, "effective"), json_integer(seen, "now", 0)};
        expect_obstacle(volume_obstacle_of_claim(arena, &facts), row);
    }
}

TEST(an_installs_log)
{
    static const struct row rows[] = {
        {"Starting nextcloud installation"},
        {"SQLSTATE[08006] [7] FATAL:  password authentication failed for user \"u\"",
         "DatabaseUnreachable", "refuses the login"},
        {"SQLSTATE[HY000] [1045] Access denied for user", "DatabaseUnreachable",
         "refuses the login"},
        {"ERROR:  permission denied for schema public", "DatabaseUnreachable", "owner"},
        {"SQLSTATE[HY000] [2002] Connection refused", "DatabaseUnreachable", "cannot connect"},
        {"SQLSTATE[08006] [7] refused\nNextcloud was successfully installed"},
    };

    array_each (row, rows)
        expect_obstacle(install_obstacle_in_log(row->given), row);
    expect_mention(install_obstacle_explain_end(tree("{lastState: " ENDED("OOMKilled") "}"), NULL),
                   "memory");
}
