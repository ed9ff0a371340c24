/* Running helm. */
#include "workers/helm/helm.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/json_tree.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/access.h"

const char *helm_folder(struct job *job, const char *name)
{
    const char *path =
        text_format(job->arena, "%s/%s", json_text(job->config, "cacheDirectory"), name);
    return folder_make_private(path, &job->error) ? path : NULL;
}

static json_object *environment(struct arena *arena, const char *home)
{
    const char *const *passed_on =
        TEXTS("PATH", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy",
              "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR");

    return json_merge(arena, json_pick(arena, program_environment(arena), passed_on),
                      json_build(arena, "{HOME: %s, TMPDIR: %s, KUBECONFIG: %s}", home, home,
                                 PROCESS_PRIVATE_FILE));
}

const char *helm_run(struct job *job, const struct helm_call *call)
{
    struct arena *arena = job->arena;
    const char *home = call->home ? call->home : helm_folder(job, "home");
    /* Empty, because helm prefers a folder with a chart's name to the chart. */
    const char *folder = helm_folder(job, "empty");
    const char *verb = json_text(json_element(call->arguments, 0), "");
    struct process helm;

    if (!home || !folder)
        return NULL;
    struct program program = {
        .arguments = json_build(arena, "[%s]", json_text(job->config, "programs.helm")),
        .environment = environment(arena, home),
        .folder = folder,
        .input = call->input,
        .private_file = call->acting_as
                            ? access_as_kubeconfig(arena, job->kube->access, call->acting_as)
                            : NULL,
        .timeout = job_seconds_left(job),
    };
    json_each (argument, call->arguments)
        json_append(program.arguments, argument);
    log_debug("running helm %s", json_print(arena, call->arguments));
    if (!process_run(arena, &program, &helm, &job->error))
        return NULL;
    if (helm.exit_code == 0)
        return helm.output;

    /* Helm 4 may print warnings first. */
    const char *complaint = strstr(helm.errors, "Error: ");
    error_set(&job->error, NULL, "helm %s failed: %s", verb,
              complaint ? complaint + strlen("Error: ") : helm.errors);
    return NULL;
}

int helm_major_version(struct job *job)
{
    static int major;

    if (major)
        return major;
    const char *version = helm_run(
        job, &(struct helm_call){json_build(job->arena, "['version', '--template={{.Version}}']")});
    if (text_matches(version, "^v(3\\.(19|[2-9][0-9])|4)\\."))
        major = version[1] - '0';
    else if (version)
        error_set(&job->error, NULL, "%s is version %.40s; install Helm 3.19 or 4",
                  json_text(job->config, "programs.helm"), version);
    return major;
}
