/* Running occ through pods/exec. */
#include "workers/occ/exec/occ.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/clock.h"
#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "workers/redact.h"

enum { USUAL_SECONDS = 120, TRAVEL_SECONDS = 30, EXIT_KILLED = 137 };

EMBED_FILE(as_web_user_script, "workers/occ/exec/as-web-user.sh");
EMBED_FILE(in_pod_script, "workers/occ/exec/in-pod.sh");
EMBED_FILE(first_login_code, "workers/occ/exec/first-login.php");

static bool check_end(struct occ *occ, int seconds, double elapsed)
{
    struct error *error = &occ->job->error;

    if (text_starts_with(occ->errors, "operator: wrong tenant"))
        return refuse(error, REASON_VOLUME_IN_USE,
                      "its volume holds the data of an earlier tenant; to use it all the same, "
                      "remove /var/www/html/config/.operator-tenant in pod %s",
                      occ->pod.name);
    if (text_starts_with(occ->errors, "operator: no lock")) {
        occ->timed_out = true;
        return fail(error, "another occ in pod %s held the lock for %d s", occ->pod.name, seconds);
    }
    if (!occ->any_length && (occ->streams.output_cut || occ->streams.errors_cut))
        return fail(error, "occ in pod %s printed more than can be read", occ->pod.name);
    if (occ->exit_code != EXIT_KILLED)
        return true;
    occ->timed_out = elapsed >= seconds;
    if (occ->timed_out)
        return fail(error, "occ in pod %s did not end within %d s, and was killed", occ->pod.name,
                    seconds);
    return fail(error, "occ in pod %s was killed, alone or with its pod", occ->pod.name);
}

static bool run_php(struct occ *occ, const char *mode, const char *input, json_object *arguments)
{
    struct job *job = occ->job;
    int seconds = occ->seconds ? occ->seconds : USUAL_SECONDS;
    struct exec_request request = {
        .namespace = occ->pod.namespace,
        .pod = occ->pod.name,
        .container = "nextcloud",
        .command =
            json_build(job->arena, "['sh', '-c', %s, 'sh', 'sh', '-c', %s, 'sh', %d, %s, %s, %ld]",
                       as_web_user_script, in_pod_script, seconds, occ->tenant, mode,
                       input ? (long)strlen(input) : 0L),
        .input = input,
        .timeout = 2.0 * seconds + TRAVEL_SECONDS, /* once for the lock, once for the command */
    };
    double started = clock_steady();

    json_each (argument, arguments)
        json_append(request.command, argument);
    if (seconds > USUAL_SECONDS)
        job_extend_deadline(job, request.timeout);
    bool ran = exec_run(job->arena, job->kube, &request, &occ->streams, &job->error);
    occ->exit_code = occ->streams.exit_code;
    occ->output = buffer_text(occ->streams.output);
    occ->errors = buffer_text(occ->streams.errors);
    occ->timed_out = false;
    return ran && check_end(occ, seconds, clock_steady() - started);
}

/* Without -n, occ may ask a question and wait. */
static bool run_occ(struct occ *occ, const char *mode, const char *input, json_object *arguments)
{
    json_object *all = json_build(occ->job->arena, "['occ', '-n']");

    json_each (argument, arguments)
        json_append(all, argument);
    return run_php(occ, mode, input, all);
}

static json_object *as_list(struct occ *occ, const char *const *texts)
{
    json_object *list = json_build(occ->job->arena, "[]");

    for (; *texts; texts++)
        json_append(list, json_string(occ->job->arena, *texts));
    return list;
}

bool occ_run_list(struct occ *occ, json_object *arguments)
{
    return run_occ(occ, "plain", NULL, arguments);
}

bool occ_run(struct occ *occ, const char *const *arguments)
{
    return occ_run_list(occ, as_list(occ, arguments));
}

bool occ_run_keeping_limits(struct occ *occ, const char *const *arguments)
{
    json_object *all =
        json_build(occ->job->arena, "['-r', %s, '--', 'occ', '-n']", apps_keep_limits_code());

    json_each (argument, as_list(occ, arguments))
        json_append(all, argument);
    return run_php(occ, "plain", NULL, all);
}

bool occ_run_php(struct occ *occ, const char *code, json_object *order)
{
    struct arena *arena = occ->job->arena;
    return run_php(occ, "input", json_print(arena, order), json_build(arena, "['-r', %s]", code));
}

bool occ_run_with_input(struct occ *occ, const char *input, const char *const *arguments)
{
    return run_occ(occ, "input", input, as_list(occ, arguments));
}

bool occ_run_with_password(struct occ *occ, const char *password, const char *const *arguments)
{
    redact_note(occ->job, password);
    return run_occ(occ, "password", password, as_list(occ, arguments));
}

bool occ_said(const struct occ *occ, const char *words)
{
    return occ->exit_code == 0 && strstr(occ->output, words);
}

const char *occ_words(const struct occ *occ)
{
    return occ_output_gist(occ->job->arena, redact_text(occ->job, occ->output),
                           redact_text(occ->job, occ->errors));
}

bool occ_complain(const struct occ *occ, enum reason reason, const char *doing)
{
    return refuse(&occ->job->error, reason, "%s: occ exited %d and said: %s", doing, occ->exit_code,
                  occ_words(occ));
}

bool occ_log_in(struct occ *occ, const char *username, const char *password)
{
    struct arena *arena = occ->job->arena;
    const char *login = text_format(arena, "%s:%s", username, password);
    json_object *order = json_build(arena, "{url: %s, login: %s}",
                                    text_format(arena, "http://127.0.0.1/remote.php/dav/files/%s/",
                                                text_for_url(arena, username)),
                                    base64_encode(arena, login, strlen(login)));

    return occ_run_php(occ, first_login_code, order);
}
