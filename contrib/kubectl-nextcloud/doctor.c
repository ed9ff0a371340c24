/* doctor: the order of the checks, and their report. */
#include "contrib/kubectl-nextcloud/doctor.h"

#include "contrib/kubectl-nextcloud/doctor_backups.h"
#include "contrib/kubectl-nextcloud/doctor_cluster.h"
#include "contrib/kubectl-nextcloud/doctor_install.h"
#include "contrib/kubectl-nextcloud/doctor_logins.h"
#include "contrib/kubectl-nextcloud/doctor_operator.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/config/config.h"

static const struct {
    const char *name;
    enum tone tone;
} results[] = {
    [RESULT_OK] = {"ok", TONE_GOOD},
    [RESULT_WARNING] = {"warning", TONE_BUSY},
    [RESULT_FAILED] = {"failed", TONE_BAD},
    [RESULT_SKIPPED] = {"skipped", TONE_FAINT},
};

static struct finding check_server(struct visit *visit)
{
    struct session *session = visit->session;
    json_object *version = session_request(session, KUBE_GET, "/version", NULL);

    if (!version)
        return finding_of(visit, RESULT_FAILED, "%s", session->error.text);
    return finding_of(visit, RESULT_OK, "Kubernetes %s at %s",
                      text_or(json_text(version, "gitVersion"), "of an unknown version"),
                      json_text(session->source, "server"));
}

static const struct check {
    const char *name, *title;
    struct finding (*run)(struct visit *visit);
} checks[] = {
    {"cluster", "Cluster", check_server},
    {"crds", "CRDs", doctor_install_check_definitions},
    {"optionalCrds", "Optional CRDs", doctor_install_check_optional_kinds},
    {"lease", "Operator", doctor_operator_check_lease},
    {"rbac", "RBAC", doctor_install_check_rights},
    {"helm", "Helm", doctor_operator_check_helm},
    {"chartSource", "Chart source", doctor_operator_check_chart_source},
    {"storageClass", "Storage class", doctor_cluster_check_storage_class},
    {"ingressClass", "Ingress class", doctor_cluster_check_ingress_class},
    {"pools", "Pools", doctor_cluster_check_pools},
    {"logins", "Logins", doctor_logins_check},
    {"backups", "Backups", doctor_backups_check},
};

static bool read_config(struct visit *visit)
{
    struct error *error = &visit->session->error;
    const char *path = session_flag(visit->session, "config");
    const char *text = path ? file_read(visit->arena, path, error) : NULL;

    visit->config = text ? config_parse(visit->arena, path, text, error) : NULL;
    return !path || visit->config;
}

static void show(struct visit *visit, const struct check *check, struct finding found)
{
    struct screen *screen = &visit->session->out;
    enum tone tone = results[found.result].tone;

    screen_put(screen, tone, screen_mark(tone));
    screen_put(screen, TONE_STRONG, text_format(visit->arena, " %-15s", check->title));
    screen_line(screen, tone == TONE_GOOD ? TONE_PLAIN : tone, "%s", found.message);
    (void)screen_flush(screen); /* the next may take a while; a failure is noticed at the end */
}

int doctor_run(struct session *session)
{
    struct arena *arena = session->arena;
    struct visit visit = {session, arena};
    json_object *findings = json_build(arena, "[]");
    int failures = 0;

    if (!read_config(&visit))
        return EXIT_ERROR;
    array_each (check, checks) {
        struct finding found = check->run(&visit);
        json_append(findings, json_build(arena, "{name: %s, result: %s, message: %s}", check->name,
                                         results[found.result].name, found.message));
        if (!session_flag(session, "output"))
            show(&visit, check, found);
        failures += found.result == RESULT_FAILED;
        if (failures && check->run == check_server)
            break;
    }
    (void)session_print_document(session, json_build(arena, "{healthy: %p, checks: %p}",
                                                     json_boolean(arena, !failures), findings));
    if (failures)
        error_set(&session->error, NO_REASON, "%d check%s failed", failures,
                  failures > 1 ? "s" : "");
    return failures ? EXIT_UNHEALTHY : EXIT_DONE;
}
