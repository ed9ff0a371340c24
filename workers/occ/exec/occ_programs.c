/* The scripts that run in a Nextcloud pod, compiled in. */
#include "workers/occ/exec/occ_programs.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"

EMBED_FILE(as_web_user_script, "workers/occ/exec/as-web-user.sh");
EMBED_FILE(in_pod_script, "workers/occ/exec/in-pod.sh");
EMBED_FILE(calls_code, "workers/occ/exec/calls.php");
EMBED_FILE(start_code, "workers/occ/exec/start.php");

EMBED_FILE(occ_code, "workers/occ/exec/programs/occ.php");
EMBED_FILE(occ_alone_code, "workers/occ/exec/programs/occ-alone.php");
EMBED_FILE(settings_code, "workers/occ/exec/programs/settings.php");
EMBED_FILE(web_code, "workers/occ/exec/programs/web.php");
EMBED_FILE(login_code, "workers/occ/exec/programs/login.php");
EMBED_FILE(mimetypes_code, "workers/occ/exec/programs/mimetypes.php");
EMBED_FILE(app_tables_code, "workers/occ/exec/programs/app-tables.php");
EMBED_FILE(first_job_code, "workers/occ/exec/programs/first-job.php");
EMBED_FILE(providers_code, "workers/occ/exec/programs/providers.php");
EMBED_FILE(groups_code, "workers/occ/exec/programs/groups.php");
EMBED_FILE(theming_code, "workers/occ/exec/programs/theming.php");
EMBED_FILE(local_address_code, "workers/occ/exec/programs/local-address.php");
EMBED_FILE(end_pause_code, "workers/occ/exec/programs/end-pause.php");
EMBED_FILE(stranded_apps_code, "workers/occ/exec/programs/stranded-apps.php");
EMBED_FILE(health_code, "workers/occ/exec/programs/health.php");
EMBED_FILE(usage_code, "workers/occ/exec/programs/usage.php");

static const struct program {
    const char *code;
    bool runs_alone;  /* in a start of its own, where it loads Nextcloud itself */
    bool starts_bare; /* it loads Nextcloud itself, and later calls share that start */
} programs[] = {
    [PROGRAM_OCC] = {occ_code},
    [PROGRAM_OCC_KEEPING_LIMITS] = {occ_code},
    [PROGRAM_OCC_ALONE] = {occ_alone_code, .runs_alone = true},
    [PROGRAM_SETTINGS] = {settings_code},
    [PROGRAM_WEB] = {web_code},
    [PROGRAM_LOGIN] = {login_code},
    [PROGRAM_MIMETYPES] = {mimetypes_code},
    [PROGRAM_APP_TABLES] = {app_tables_code, .runs_alone = true},
    [PROGRAM_FIRST_JOB] = {first_job_code},
    [PROGRAM_PROVIDERS] = {providers_code},
    [PROGRAM_GROUPS] = {groups_code},
    [PROGRAM_THEMING] = {theming_code},
    [PROGRAM_LOCAL_ADDRESS] = {local_address_code},
    [PROGRAM_END_PAUSE] = {end_pause_code, .runs_alone = true},
    [PROGRAM_STRANDED_APPS] = {stranded_apps_code, .runs_alone = true},
    [PROGRAM_HEALTH] = {health_code, .starts_bare = true},
    [PROGRAM_USAGE] = {usage_code},
};

json_object *occ_programs_command(struct arena *arena, const char *purpose, int seconds_for_lock,
                                  const char *tenant)
{
    return json_build(arena, "['sh', '-c', %s, 'sh', 'sh', '-c', %s, %s, %d, %s]",
                      as_web_user_script, in_pod_script, purpose, seconds_for_lock, tenant);
}

const char *occ_programs_first_line(struct arena *arena)
{
    return text_format(arena, "%s\n",
                       json_print(arena, json_build(arena, "[%s, %s]", calls_code, start_code)));
}

const char *occ_programs_line(struct arena *arena, const struct occ_call *call, int seconds,
                              const char *end)
{
    const struct program *program = &programs[call->program];
    const char *prelude =
        call->program == PROGRAM_OCC_KEEPING_LIMITS ? apps_keep_limits_code() : "";
    json_object *arguments = json_build(arena, "[%s]", occ_call_name(call));

    for (size_t i = 1; i < text_count(call->arguments); i++)
        json_append(arguments, json_string(arena, call->arguments[i]));
    json_object *order = json_build(
        arena, "{program: %s, alone: %p, bare: %p, arguments: %p, input: %s, password: %s}",
        text_format(arena, "%s%s", prelude, program->code),
        json_boolean(arena, program->runs_alone),
        json_boolean(arena, program->runs_alone || program->starts_bare), arguments, call->input,
        call->password);
    return text_format(arena, "%s %d %s %s\n", end, seconds,
                       program->runs_alone ? "alone"
                       : call->fresh_start ? "new"
                                           : "any",
                       json_print(arena, order));
}
