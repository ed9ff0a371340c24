/* Judging a task's Job, and reading the lines that conf/backup/repository.sh writes. */
#include "lib/model/backup/backup_report.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/kube/condition.h"
#include "lib/kube/object.h"
#include "lib/model/backup/backup_failure.h"
#include "lib/model/backup/backup_pod.h"

enum {
    /* How long a pod may take, in seconds. */
    CREATION_PATIENCE = 60,
    SCHEDULING_PATIENCE = 90,
    ERROR_PATIENCE = 60,   /* of an image that cannot be pulled, or a Secret that is missing */
    START_PATIENCE = 1800, /* of a slow pull, or a volume that is being attached */

    EXIT_PEER_HAS_ENDED = 75,
    EXIT_NOTHING_CHANGED = 76,
    EXIT_KILLED = 137,
    EXIT_TERMINATED = 143,

    ID_LENGTH = 8,
    LONGEST_QUOTE = 400,
};

struct judging {
    struct arena *arena;
    const struct backup_task *task;
    json_object *job, *pod;
    json_object *containers; /* the statuses of ours, the init containers' first */
    long age;                /* of the Job */
};

/* A webhook may add others, such as a sidecar that never ends. */
static const char *const *const own_init_containers = TEXTS("probe", "folders");
static const char *const *const own_containers =
    TEXTS(BACKUP_REPORTING_CONTAINER, "nextcloud", "database", "objects");

static struct backup_report failure(enum reason reason, const char *message)
{
    return (struct backup_report){TASK_FAILED, reason, message};
}

static const char *quoted(const struct judging *judging, json_object *object)
{
    char *text = text_shorten(judging->arena,
                              text_or(json_text(object, "message"),
                                      text_or(json_text(object, "reason"), "no cause given")),
                              LONGEST_QUOTE);

    text_make_one_line(text);
    return text;
}

/* The first container that has failed, and not just because another did or it was told to stop. */
static bool find_cause(const struct judging *judging, struct backup_report *report_r)
{
    json_each (container, judging->containers) {
        json_object *end = json_at(container, "state.terminated");
        const char *name = json_text(container, "name");
        long code = json_integer(end, "exitCode", 0);

        if (text_equal(json_text(end, "reason"), "OOMKilled")) {
            *report_r = failure(backup_failure_plain_reason(judging->task),
                                text_format(judging->arena,
                                            "the container %s of its Job ran out of memory "
                                            "(OOMKilled); check the node's free memory",
                                            name));
            return true;
        }
        if (code == 0 || code == EXIT_PEER_HAS_ENDED || code == EXIT_KILLED ||
            code == EXIT_TERMINATED)
            continue;
        struct backup_failure found = backup_failure_explain(
            judging->arena, judging->task, name,
            text_or(json_text(end, "message"), text_format(judging->arena, "exit code %ld", code)));
        *report_r = failure(found.reason, found.message);
        report_r->has_changed_nothing =
            judging->task->kind == TASK_RESTORE &&
            (code == EXIT_NOTHING_CHANGED || text_is_among(name, own_init_containers));
        return true;
    }
    return false;
}

static const char *find_interruption(const struct judging *judging)
{
    json_object *job_failure = object_condition(judging->job, "Failed");

    json_each (container, judging->containers) {
        long code = json_integer(container, "state.terminated.exitCode", 0);
        if (code == EXIT_KILLED || code == EXIT_TERMINATED)
            return text_format(judging->arena, "the container %s of its Job was stopped",
                               json_text(container, "name"));
    }
    if (condition_is_true(job_failure) || object_is_terminating(judging->pod) ||
        text_equal(json_text(judging->pod, "status.phase"), "Failed"))
        return "the pod of its Job was stopped or deleted before it had finished";
    return NULL;
}

static bool find_failure(const struct judging *judging, struct backup_report *report_r)
{
    json_object *status = json_at(judging->pod, "status");
    const char *interruption = find_interruption(judging);

    if (text_equal(json_text(object_condition(judging->job, "Failed"), "reason"),
                   "DeadlineExceeded"))
        *report_r = failure(REASON_INTERRUPTED,
                            text_format(judging->arena,
                                        "its Job has not finished in %d hours; check how fast the "
                                        "volume and the bucket are",
                                        BACKUP_DEADLINE_SECONDS / 3600));
    else if (json_text(status, "reason") && text_equal(json_text(status, "phase"), "Failed"))
        *report_r = failure(REASON_INTERRUPTED,
                            text_format(judging->arena, "its node has ended the Job's pod (%s): %s",
                                        json_text(status, "reason"), quoted(judging, status)));
    else if (find_cause(judging, report_r))
        return true;
    else if (interruption)
        *report_r = failure(REASON_INTERRUPTED, interruption);
    else
        return false;
    return true;
}

static struct backup_report starting(const struct judging *judging, long patience,
                                     const char *message)
{
    if (judging->age < patience)
        return (struct backup_report){TASK_STARTING, .message = message};
    return failure(backup_failure_plain_reason(judging->task), message);
}

static struct backup_report judge_start(const struct judging *judging)
{
    const char *const *pull_errors =
        TEXTS("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull");
    json_object *scheduled = object_condition(judging->pod, "PodScheduled");
    bool is_waiting = json_count(judging->containers) == 0;

    if (scheduled && !condition_is_true(scheduled))
        return starting(judging, SCHEDULING_PATIENCE,
                        text_format(judging->arena, "the pod of its Job cannot be scheduled: %s",
                                    quoted(judging, scheduled)));
    json_each (container, judging->containers) {
        json_object *waiting = json_at(container, "state.waiting");
        const char *reason = json_text(waiting, "reason"), *name = json_text(container, "name");

        if (text_is_among(reason, pull_errors))
            return starting(judging, ERROR_PATIENCE,
                            text_format(judging->arena,
                                        "the image of the container %s of its Job cannot be pulled "
                                        "(%s); check nextcloud.images in the operator's "
                                        "configuration, and spec.image",
                                        name, quoted(judging, waiting)));
        if (text_matches(reason, "Error$"))
            return starting(judging, ERROR_PATIENCE,
                            text_format(judging->arena,
                                        "the container %s of its Job cannot start: %s", name,
                                        quoted(judging, waiting)));
        is_waiting |= waiting != NULL;
    }
    if (!is_waiting)
        return (struct backup_report){TASK_RUNNING};
    if (judging->age < START_PATIENCE)
        return (struct backup_report){TASK_STARTING};
    return failure(backup_failure_plain_reason(judging->task),
                   text_format(judging->arena,
                               "the pod of its Job has not started in %d minutes; its events say "
                               "whether it waited for an image or a volume",
                               START_PATIENCE / 60));
}

static bool have_all_succeeded(json_object *containers)
{
    json_each (container, containers)
        if (json_integer(container, "state.terminated.exitCode", -1) != 0)
            return false;
    return json_find(containers, "name", BACKUP_REPORTING_CONTAINER);
}

struct backup_report backup_report_judge(struct arena *arena, const struct backup_task *task,
                                         json_object *job, json_object *pod, time_t now)
{
    struct judging judging = {
        arena, task, job, pod, json_build(arena, "[]"), now - object_created(job),
    };
    struct backup_report report;

    json_each (container, json_at(pod, "status.initContainerStatuses"))
        if (text_is_among(json_text(container, "name"), own_init_containers))
            json_append(judging.containers, container);
    json_each (container, json_at(pod, "status.containerStatuses"))
        if (text_is_among(json_text(container, "name"), own_containers))
            json_append(judging.containers, container);

    if (have_all_succeeded(judging.containers) ||
        condition_is_true(object_condition(job, "Complete")))
        return (struct backup_report){TASK_SUCCEEDED};
    if (find_failure(&judging, &report))
        return report;
    if (pod)
        return judge_start(&judging);
    if (judging.age < CREATION_PATIENCE)
        return (struct backup_report){TASK_STARTING};
    return failure(backup_failure_plain_reason(task),
                   text_format(arena,
                               "the Job %s has no pod; its events say whether a ResourceQuota, a "
                               "LimitRange or an admission policy has refused it",
                               object_key(arena, job)));
}

/* The value of the tag KEY=VALUE, or NULL. */
static const char *tag_value(json_object *snapshot, const char *key)
{
    size_t length = strlen(key);

    json_each (tag, json_at(snapshot, "tags")) {
        const char *text = json_text(tag, "");
        if (text_starts_with(text, key) && text[length] == '=')
            return text + length + 1;
    }
    return NULL;
}

json_object *backup_report_snapshot(struct arena *arena, json_object *snapshot)
{
    const char *id = json_text(snapshot, "id");
    long object_bytes;
    time_t time;

    if (!text_matches(id, "^[0-9a-f]{8,}$") || !timestamp_parse(json_text(snapshot, "time"), &time))
        return NULL;
    if (!text_to_integer(text_or(tag_value(snapshot, "object-bytes"), ""), &object_bytes))
        object_bytes = 0;
    return json_build(
        arena, "{id: %s, time: %s, version: %s, bytes: %ld, exact: %p, reason: %s, lacks: %s}",
        text_copy(arena, id, ID_LENGTH), timestamp_format(arena, time),
        tag_value(snapshot, "version"), json_integer(snapshot, "bytes", 0) + object_bytes,
        json_boolean(arena, text_equal(tag_value(snapshot, "exact"), "true")),
        tag_value(snapshot, "reason"), tag_value(snapshot, "lacks"));
}

static json_object *contents_of(struct arena *arena, json_object *snapshot)
{
    return json_build(
        arena, "{database: %s, objects: %p, volumeBytes: %ld}", tag_value(snapshot, "database"),
        json_boolean(arena, tag_value(snapshot, "objects")), json_integer(snapshot, "bytes", 0));
}

static bool has_result(const struct backup_task *task, const struct backup_report *report)
{
    if (task->kind == TASK_RESTORE)
        return report->applied;
    return report->snapshots && (task->kind != TASK_BACKUP || report->snapshot);
}

void backup_report_read_log(struct arena *arena, const struct backup_task *task, const char *log,
                            struct backup_report *report)
{
    json_object *snapshots = json_build(arena, "[]"), *result = NULL;
    struct error not_ours;

    report->contents = json_build(arena, "{}");
    while (*log) {
        size_t length = strcspn(log, "\n");
        json_object *line = json_parse(arena, log, length, &not_ours);
        long percent = json_integer(line, "percent", 0);

        log += length + (log[length] == '\n');
        if (percent > report->percent && percent <= 100)
            report->percent = percent;
        json_object *entry = backup_report_snapshot(arena, json_at(line, "snapshot"));
        json_append(snapshots, entry);
        if (entry)
            json_put(report->contents, json_text(entry, "id"),
                     contents_of(arena, json_at(line, "snapshot")));
        if (json_at(line, "result"))
            result = json_at(line, "result");
    }
    if (report->state != TASK_SUCCEEDED)
        return;

    if (json_integer(result, "listed", -1) == (long)json_count(snapshots))
        report->snapshots = snapshots;
    report->snapshot = json_text(result, "snapshot");
    report->bytes = json_integer(result, "bytes", 0);
    report->bytes_added = json_integer(result, "bytesAdded", 0);
    report->paused_seconds = json_integer(result, "pausedSeconds", 0);
    report->is_exact = json_flag(result, "exact", false);
    report->applied = json_at(result, "applied");
    report->percent = 100;
    if (!has_result(task, report))
        *report =
            failure(REASON_INTERRUPTED, "its Job has ended, but the log with its result is lost");
}
