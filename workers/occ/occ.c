/* Running occ through pods/exec. */
#include "workers/occ/occ.h"

#include <string.h>

#include "lib/base/crypto.h"
#include "lib/base/embed.h"
#include "lib/base/log.h"
#include "lib/kube/exec.h"
#include "lib/model/names.h"

enum {
    SECONDS = 120,
    EXIT_LOCK_HELD = 98,
    EXIT_WRONG_TENANT = 99,
    EXIT_KILLED = 137
};

EMBED_FILE(in_pod_script, "workers/occ/in-pod.sh");
EMBED_FILE(first_login_code, "workers/occ/first-login.php");

static bool check_exit(struct occ *occ)
{
    struct error *error = &occ->job->error;

    switch (occ->exit_code) {
    case EXIT_WRONG_TENANT:
        return refuse(error, REASON_VOLUME_IN_USE,
                      "its volume holds the data of an earlier tenant; to use it all the same, "
                      "remove /var/www/html/config/.operator-tenant in pod %s",
                      occ->pod);
    case EXIT_LOCK_HELD:
        return fail(error, "another occ in pod %s held the lock for %d s", occ->pod, SECONDS);
    case EXIT_KILLED:
        return fail(error, "occ in pod %s was killed, or ran past %d s", occ->pod, SECONDS);
    default:
        return true;
    }
}

static bool run_php(struct occ *occ, const char *mode, const char *input,
                    const char *const *program, const char *const *arguments)
{
    struct job *job = occ->job;
    struct exec_request request = {
        .namespace = object_namespace(job->object),
        .pod = occ->pod,
        .container = "nextcloud",
        .command = json_build(job->arena, "['sh', '-c', %s, 'sh', %d, %s, %s, %ld]", in_pod_script,
                              SECONDS, occ->tenant, mode, input ? (long)strlen(input) : 0L),
        .input = input,
        .timeout = 2 * SECONDS + 30, /* the lock, the command, and the way there */
    };
    struct exec_result result;

    for (; *program; program++)
        json_append(request.command, json_string(job->arena, *program));
    for (; arguments && *arguments; arguments++)
        json_append(request.command, json_string(job->arena, *arguments));
    if (!exec_run(job->arena, job->kube, &request, &result, &job->error))
        return false;
    occ->exit_code = result.exit_code;
    occ->output = buffer_text(result.output);
    occ->errors = buffer_text(result.errors);
    return check_exit(occ);
}

/* Without -n, occ may ask a question and wait. */
static const char *const occ_program[] = {"occ", "-n", NULL};

bool occ_run(struct occ *occ, const char *const *arguments)
{
    return run_php(occ, "plain", NULL, occ_program, arguments);
}

bool occ_run_with_input(struct occ *occ, const char *input, const char *const *arguments)
{
    return run_php(occ, "input", input, occ_program, arguments);
}

bool occ_run_with_password(struct occ *occ, const char *password, const char *const *arguments)
{
    return run_php(occ, "password", password, occ_program, arguments);
}

bool occ_said(const struct occ *occ, const char *words)
{
    return occ->exit_code == 0 && strstr(occ->output, words);
}

/* A stack trace shows arguments, which may be secrets. */
static const char *before_trace(struct arena *arena, const char *text)
{
    char *start = text_format(arena, "%.300s", text_trim(arena, text));
    char *trace = strstr(start, "Stack trace:");

    if (trace)
        *trace = '\0';
    return start;
}

bool occ_complain(const struct occ *occ, const char *reason, const char *doing)
{
    struct arena *arena = occ->job->arena;
    const char *words = *text_trim(arena, occ->output) ? occ->output : occ->errors;

    return refuse(&occ->job->error, reason, "%s: occ exited %d and said: %s", doing, occ->exit_code,
                  before_trace(arena, words));
}

bool occ_log_in(struct occ *occ, const char *username, const char *password)
{
    struct arena *arena = occ->job->arena;
    const char *login = text_format(arena, "%s:%s", username, password);
    json_object *order = json_build(arena, "{url: %s, login: %s}",
                                    text_format(arena, "http://127.0.0.1/remote.php/dav/files/%s/",
                                                text_for_url(arena, username)),
                                    base64_encode(arena, login, strlen(login)));

    if (!run_php(occ, "input", json_print(arena, order), TEXTS("-r", first_login_code), NULL))
        return false;
    if (!occ_said(occ, " 207 "))
        log_warning("the admin's first login gave \"%.100s\", so theirs will be slow", occ->output);
    return true;
}
