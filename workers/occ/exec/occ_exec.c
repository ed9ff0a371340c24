/* Running PHP through pods/exec. */
#include "workers/occ/exec/occ_exec.h"

#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"

enum { USUAL_SECONDS = 120, TRAVEL_SECONDS = 30, EXIT_KILLED = 137 };

EMBED_FILE(as_web_user_script, "workers/occ/exec/as-web-user.sh");
EMBED_FILE(in_pod_script, "workers/occ/exec/in-pod.sh");
EMBED_FILE(first_login_code, "workers/occ/exec/first-login.php");
EMBED_FILE(providers_code, "workers/occ/exec/providers.php");
EMBED_FILE(end_pause_code, "workers/occ/exec/end-pause.php");
EMBED_FILE(stranded_apps_code, "workers/occ/exec/stranded-apps.php");

static bool check_end(struct occ_exec *exec, int seconds, double elapsed)
{
    struct error *error = &exec->job->error;
    const char *errors = buffer_text(exec->streams.errors), *pod = exec->pod.name;

    if (text_starts_with(errors, "operator: wrong tenant"))
        return refuse(error, REASON_VOLUME_IN_USE,
                      "its volume holds the data of an earlier tenant; to use it all the same, "
                      "remove /var/www/html/config/.operator-tenant in pod %s",
                      pod);
    if (text_starts_with(errors, "operator: no lock")) {
        exec->timed_out = true;
        return fail(error, "another occ in pod %s held the lock for %d s", pod, seconds);
    }
    if (!exec->any_length && (exec->streams.output_cut || exec->streams.errors_cut))
        return fail(error, "occ in pod %s printed more than can be read", pod);
    if (exec->streams.exit_code != EXIT_KILLED)
        return true;
    exec->timed_out = elapsed >= seconds;
    if (exec->timed_out)
        return fail(error, "occ in pod %s did not end within %d s, and was killed", pod, seconds);
    return fail(error, "occ in pod %s was killed, alone or with its pod", pod);
}

/* PHP's first arguments. Without -n, occ may ask a question and wait. */
static json_object *start_of(struct arena *arena, enum occ_program program)
{
    switch (program) {
    case PROGRAM_OCC_KEEPING_LIMITS:
        return json_build(arena, "['-r', %s, '--', 'occ', '-n']", apps_keep_limits_code());
    case PROGRAM_LOGIN:
        return json_build(arena, "['-r', %s]", first_login_code);
    case PROGRAM_PROVIDERS:
        return json_build(arena, "['-r', %s]", providers_code);
    case PROGRAM_END_PAUSE:
        return json_build(arena, "['-r', %s]", end_pause_code);
    case PROGRAM_STRANDED_APPS:
        return json_build(arena, "['-r', %s]", stranded_apps_code);
    default:
        return json_build(arena, "['occ', '-n']");
    }
}

bool occ_exec_run(struct occ_exec *exec, const struct occ_call *call)
{
    struct job *job = exec->job;
    int seconds = call->seconds ? call->seconds : USUAL_SECONDS;
    const char *input = text_or(call->password, call->input);
    const char *mode = call->password ? "password" : input ? "input" : "plain";
    struct exec_request request = {
        .namespace = exec->pod.namespace,
        .pod = exec->pod.name,
        .container = "nextcloud",
        .command =
            json_build(job->arena, "['sh', '-c', %s, 'sh', 'sh', '-c', %s, 'sh', %d, %s, %s, %ld]",
                       as_web_user_script, in_pod_script, seconds, exec->tenant, mode,
                       input ? (long)strlen(input) : 0L),
        .input = input,
        .timeout = 2.0 * seconds + TRAVEL_SECONDS, /* once for the lock, once for the command */
    };
    double started = clock_steady();

    json_each (argument, start_of(job->arena, call->program))
        json_append(request.command, argument);
    for (const char *const *argument = call->arguments; argument && *argument; argument++)
        json_append(request.command, json_string(job->arena, *argument));
    if (seconds > USUAL_SECONDS)
        job_extend_deadline(job, request.timeout);
    exec->timed_out = false;
    return exec_run(job->arena, job->kube, &request, &exec->streams, &job->error) &&
           check_end(exec, seconds, clock_steady() - started);
}
