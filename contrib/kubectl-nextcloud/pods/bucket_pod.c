/* Running the scripts of conf/bucket in helper pods. */
#include "contrib/kubectl-nextcloud/pods/bucket_pod.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/pods/helper_pod.h"
#include "contrib/kubectl-nextcloud/pods/installation.h"
#include "contrib/kubectl-nextcloud/pods/restic_answer.h"
#include "lib/base/base64.h"
#include "lib/base/clock.h"
#include "lib/base/digest.h"
#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/backup/backup_settings.h"
#include "lib/model/backup/recovery_kit.h"

EMBED_FILE(bucket_keys_script, "conf/bucket/keys.sh");
EMBED_FILE(bucket_rclone_script, "conf/bucket/rclone.sh");
EMBED_FILE(bucket_restic_script, "conf/bucket/restic.sh");

struct tool {
    const char *name, *script;
    const struct container *container; /* once its pod runs */
};

struct bucket_pod {
    struct session *session;
    struct arena *lifetime; /* of the pods */
    const char *namespace;
    json_object *images;
    struct tool rclone, restic;
};

/* What restic is asked. A kit takes the repository's whole index into memory, so fewer fit. */
struct question {
    const char *name;
    size_t at_once;
    json_object *(*read)(struct arena *arena, const struct bucket *bucket, json_object *answer);
};

struct bucket_pod *bucket_pod_start(struct session *session, const char *namespace)
{
    struct bucket_pod *pod = arena_alloc(session->arena, sizeof *pod);

    *pod = (struct bucket_pod){.session = session,
                               .lifetime = arena_new(),
                               .namespace = namespace,
                               .images = installation_find(session).images,
                               .rclone = {"rclone", bucket_rclone_script},
                               .restic = {"restic", bucket_restic_script}};
    return pod;
}

void bucket_pod_stop(struct bucket_pod *pod)
{
    if (pod && pod->lifetime) {
        arena_free(pod->lifetime);
        pod->lifetime = NULL;
    }
}

/* The same command replaces what it has left, and one about another tenant runs beside it. */
static bool start_tool(struct bucket_pod *pod, struct tool *tool)
{
    struct session *session = pod->session;
    struct arena *arena = pod->lifetime;
    const char *subject = key_join(arena, session->namespace, text_or(session->options.name, ""));
    struct address address = {pod->namespace, text_format(arena, "nextcloud-%s-%s-%.8s",
                                                          session->options.verb->name, tool->name,
                                                          digest_text(arena, subject))};
    json_object *manifest = helper_pod_build(arena, address, json_text(pod->images, tool->name));

    json_set(helper_pod_container(manifest), "resources.limits",
             json_build(arena, "{cpu: '4', memory: '2Gi'}"));
    tool->container = helper_pod_start(arena, session, manifest);
    return tool->container;
}

static const char *run(struct arena *arena, struct bucket_pod *pod, struct tool *tool,
                       const struct bucket *bucket, const char *const *arguments, const char *more)
{
    const char *certificate = text_or(bucket->certificate, "");
    json_object *command =
        json_build(arena, "['sh', '-c', %s, %s]",
                   text_format(arena, "%s%s", bucket_keys_script, tool->script), tool->name);

    if (!tool->container && !start_tool(pod, tool))
        return NULL;
    for (; *arguments; arguments++)
        json_append(command, json_string(arena, *arguments));
    return container_run(arena, tool->container, command,
                         text_format(arena, "%s\n%s\n%s\n%s\n%s\n%s\n%s\n",
                                     text_or(bucket->endpoint, ""), text_or(bucket->region, ""),
                                     bucket->name, bucket->access_key, bucket->secret_key,
                                     base64_encode(arena, certificate, strlen(certificate)), more));
}

const char *bucket_pod_rclone(struct bucket_pod *pod, const struct bucket *bucket,
                              const char *const *arguments)
{
    struct session *session = pod->session;
    const char *output = run(session->arena, pod, &pod->rclone, bucket, arguments, "");

    if (!output && text_starts_with(session->error.text, "rclone: "))
        bucket_explain(bucket, session->error.text, &session->error);
    return output;
}

json_object *bucket_pod_list_repositories(struct bucket_pod *pod, const struct bucket *bucket,
                                          const char *namespace)
{
    struct arena *arena = pod->session->arena;
    const char *folder = namespace ? text_format(arena, "%s/", namespace) : "";
    const char *listing = bucket_pod_rclone(
        pod, bucket,
        TEXTS("lsf", "--dirs-only", "--dir-slash=false", "--recursive", "--max-depth",
              namespace ? "1" : "2", text_format(arena, "bucket:%s/%s", bucket->name, folder)));
    json_object *paths = json_build(arena, "[]");

    if (!listing)
        return NULL;
    char *rest = text_trim(arena, listing);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *path = text_format(arena, "%s%s", folder, line);
        if (bucket_repository_owner(arena, path).name)
            json_append(paths, json_string(arena, path));
    }
    return paths;
}

/* A line of restic.sh's input. */
static const char *request_for(struct arena *arena, const struct bucket *bucket, const char *path,
                               const char *snapshot)
{
    const char *previous = text_or(bucket->previous_passphrase, "");

    return text_format(arena, "%s %s %s %s\n", path, snapshot,
                       backup_settings_password(arena, bucket->passphrase, path),
                       text_or(backup_settings_password(arena, previous, path), ""));
}

static bool ask_some(struct bucket_pod *pod, const struct bucket *bucket,
                     const struct question *question, json_object *requests, json_object *found)
{
    SCOPED_ARENA(arena);
    struct error *error = &pod->session->error;
    const char *output =
        run(arena, pod, &pod->restic, bucket, TEXTS(question->name, RECOVERY_KIT_PATH),
            json_join(arena, requests, ""));
    size_t answered = 0;
    bool is_late = false;

    if (!output)
        return false;
    char *rest = text_trim(arena, output);
    for (const char *line; (line = strsep(&rest, "\n")); answered++) {
        json_object *answer = json_parse(arena, line, strlen(line), error);
        if (!json_text(answer, "path"))
            break;
        json_put(found, json_text(answer, "path"), question->read(arena, bucket, answer));
        is_late |= restic_answer_is_late(answer);
    }
    if (answered != json_count(requests))
        return fail(error, "restic has not answered for every repository; try again");
    /* If the server has gone, each of the others would take as long. */
    return !is_late ||
           bucket_pod_rclone(pod, bucket,
                             TEXTS("lsd", text_format(arena, "bucket:%s", bucket->name)));
}

static json_object *ask_all(struct bucket_pod *pod, const struct bucket *bucket,
                            const struct question *question, json_object *wanted)
{
    struct session *session = pod->session;
    SCOPED_ARENA(scratch);
    json_object *found = json_build(session->arena, "{}"), *requests = json_build(scratch, "[]");
    size_t done = 0, total = json_count(wanted);
    double began = clock_steady();

    if (!bucket->passphrase) {
        error_set(&session->error, NO_REASON,
                  "the Secret %s has no key \"password\"; put the backups' passphrase there",
                  object_key(scratch, bucket->secret));
        return NULL;
    }
    json_each_member (each, wanted) {
        const char *request = request_for(scratch, bucket, each.key, json_text(each.value, ""));
        json_append(requests, json_string(scratch, request));
        if (json_count(requests) < question->at_once && done + json_count(requests) < total)
            continue;
        screen_tick(&session->err, clock_steady() - began, (long)(100 * done / total));
        if (!ask_some(pod, bucket, question, requests, found))
            return NULL;
        done += json_count(requests);
        requests = json_build(scratch, "[]");
    }
    (void)screen_flush(&session->err); /* takes the ticker away */
    return found;
}

json_object *bucket_pod_read_snapshots(struct bucket_pod *pod, const struct bucket *bucket,
                                       json_object *paths)
{
    static const struct question question = {"snapshots", 8, restic_answer_snapshots};
    SCOPED_ARENA(arena);
    json_object *wanted = json_build(arena, "{}");

    json_each (path, paths)
        json_put(wanted, json_text(path, ""), json_string(arena, "all"));
    return ask_all(pod, bucket, &question, wanted);
}

json_object *bucket_pod_read_kits(struct bucket_pod *pod, const struct bucket *bucket,
                                  json_object *wanted)
{
    static const struct question question = {"kit", 4, restic_answer_kit};

    return ask_all(pod, bucket, &question, wanted);
}
