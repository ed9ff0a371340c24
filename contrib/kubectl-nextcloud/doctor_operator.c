/*
 * Whether an operator leads, and whether it can fetch its chart. Helm is tried in the leader's pod
 * if it has one, and otherwise on this machine.
 */
#include "contrib/kubectl-nextcloud/doctor_operator.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/pods/installation.h"
#include "lib/base/clock.h"
#include "lib/base/folder.h"
#include "lib/base/process.h"
#include "lib/base/timestamp.h"
#include "lib/config/election.h"
#include "lib/kube/exec.h"
#include "lib/model/api/names.h"
#include "lib/model/application/source.h"
#include "lib/model/instance/pin.h"

enum { HELM_SECONDS = 45, TIME_TO_RENEW = 5 };

static const char *renewed_at(json_object *lease)
{
    return text_or(json_text(lease, "spec.renewTime"), "");
}

static json_object *all_leases(struct visit *visit)
{
    const char *path = kind_path(visit->arena, KIND_LEASE, (struct address){0});
    return session_list_at(visit->session, path, NULL, "metadata.name=" LEASE_NAME);
}

/* The namespace of another lease that is held, and was renewed at about the time of ours. */
static const char *find_rival(struct visit *visit)
{
    time_t ours, theirs;

    json_each (lease, all_leases(visit))
        if (!text_equal(object_namespace(lease), visit->namespace) && election_holder(lease) &&
            timestamp_parse(renewed_at(visit->lease), &ours) &&
            timestamp_parse(renewed_at(lease), &theirs) &&
            ours - theirs <= json_integer(lease, "spec.leaseDurationSeconds", 0))
            return object_namespace(lease);
    return NULL;
}

static void find_lease(struct visit *visit)
{
    struct session *session = visit->session;
    const char *named =
        text_or(session_flag(session, "operator-namespace"), json_text(visit->config, "namespace"));

    visit->namespace = named ? named : installation_guess_namespace(session);
    visit->lease = session_get(session, KIND_LEASE, (struct address){visit->namespace, LEASE_NAME});
}

static bool sees_renewal(struct follower *follower)
{
    return !text_equal(renewed_at(follower->object), follower->context);
}

/* Our clock may be wrong, so a lease that looks old gets a moment to be renewed. */
static bool is_renewed(struct visit *visit)
{
    long duration = json_integer(visit->lease, "spec.leaseDurationSeconds", 0);
    struct follower follower = {.session = visit->session,
                                .kind = KIND_LEASE,
                                .object = visit->lease,
                                .began = clock_steady(),
                                .deadline = clock_steady() + (double)MIN(duration, TIME_TO_RENEW),
                                .look = sees_renewal,
                                .context = renewed_at(visit->lease)};
    time_t renewed;

    return timestamp_parse(renewed_at(visit->lease), &renewed) &&
           (labs(time(NULL) - renewed) <= duration || follow(&follower) == FOLLOW_DONE);
}

struct finding doctor_operator_check_lease(struct visit *visit)
{
    struct arena *arena = visit->arena;

    find_lease(visit);
    const char *key = key_join(arena, visit->namespace, LEASE_NAME);
    const char *holder = election_holder(visit->lease);
    if (!json_flag(visit->config, "lease.enabled", true))
        return finding_of(visit, RESULT_SKIPPED, "not checked: lease.enabled is false");
    if (!visit->lease && !session_found_nothing(visit->session))
        return finding_from_error(visit, "read the operator's Lease");
    if (!visit->lease)
        return finding_of(visit, RESULT_FAILED,
                          "there is no Lease %s; start the operator, or give --operator-namespace",
                          key);
    if (!holder)
        return finding_of(visit, RESULT_FAILED, "nobody holds the Lease %s; start the operator",
                          key);
    if (!is_renewed(visit))
        return finding_of(visit, RESULT_FAILED,
                          "%s last renewed the Lease %s %s ago; see its log, and start it again",
                          holder, key, screen_age(arena, renewed_at(visit->lease), time(NULL)));
    const char *rival = find_rival(visit);
    if (rival)
        return finding_of(
            visit, RESULT_FAILED,
            "two operators lead, in the namespaces %s and %s; stop the newer one, and "
            "give it the other's namespace",
            visit->namespace, rival);

    /* A holder is HOST_SUFFIX, and a pod's host name is its name. */
    const char *host = text_copy(arena, holder, strcspn(holder, "_"));
    visit->has_leader = true;
    if (*host && !visit->config)
        visit->pod =
            session_get(visit->session, KIND_POD, (struct address){visit->namespace, host});
    return finding_of(visit, RESULT_OK, "%s holds the Lease %s", holder, key);
}

static bool run_in_pod(struct visit *visit, json_object *arguments, struct process *helm_r)
{
    json_object *container = json_element(json_at(visit->pod, "spec.containers"), 0);
    struct exec_request request = {
        visit->namespace, object_name(visit->pod), text_or(json_text(container, "name"), ""),
        json_build(visit->arena, "['env', 'HELM_CACHE_HOME=/tmp/doctor']"),
        .timeout = HELM_SECONDS};
    struct exec_result result;

    json_each (argument, arguments)
        json_append(request.command, argument);
    if (!exec_run(visit->arena, &visit->session->kube, &request, &result, &visit->session->error))
        return false;
    *helm_r = (struct process){.exit_code = result.exit_code,
                               .output = buffer_text(result.output),
                               .errors = buffer_text(result.errors)};
    return true;
}

/* In an empty folder, because helm prefers a folder with a chart's name to the chart. */
static bool run_here(struct visit *visit, json_object *arguments, struct process *helm_r)
{
    struct arena *arena = visit->arena;
    struct error *error = &visit->session->error, only_litter;
    char *folder = text_format(arena, "%s/doctor-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));

    if (!mkdtemp(folder))
        return fail(error, "cannot make %s: %s", folder, strerror(errno));
    struct program program = {arguments, process_environment(arena), folder,
                              .timeout = HELM_SECONDS};
    json_put(program.environment, "HELM_CACHE_HOME", json_string(arena, folder));
    bool ran = process_run(arena, &program, helm_r, error);
    (void)folder_remove(folder, &only_litter);
    return ran;
}

/* Its output, or NULL. */
static const char *run_helm(struct visit *visit, json_object *arguments)
{
    struct process helm;

    if (!(visit->pod ? run_in_pod : run_here)(visit, arguments, &helm))
        return NULL;
    if (helm.exit_code == 0)
        return text_trim(visit->arena, helm.output);
    error_set(&visit->session->error, NO_REASON, "%.600s",
              text_or(strstr(helm.errors, "Error: "), helm.errors));
    return NULL;
}

static const char *place(struct visit *visit)
{
    return visit->pod ? text_format(visit->arena, "in the pod %s", object_name(visit->pod))
                      : "on this machine";
}

struct finding doctor_operator_check_helm(struct visit *visit)
{
    struct session *session = visit->session;
    const char *name = text_or(json_text(visit->config, "programs.helm"), "helm");
    const char *path = visit->pod ? name : process_find_program(visit->arena, name);
    /* Without --config, nothing says that an operator runs on this machine. */
    bool is_the_operators = visit->pod || visit->config;

    if (!path && !is_the_operators)
        return finding_of(visit, RESULT_SKIPPED, "not checked: there is none on this machine%s",
                          visit->has_leader ? "; the operator found one when it started" : "");
    if (!path)
        return finding_of(visit, RESULT_FAILED,
                          "cannot find %s; install Helm 3.19 or 4, or set programs.helm", name);
    const char *version =
        run_helm(visit, json_build(visit->arena, "[%s, 'version', '--short']", path));
    enum result bad = is_the_operators ? RESULT_FAILED : RESULT_WARNING;
    if (!version && session_was_refused(session))
        return finding_from_error(visit, "run helm in the operator's pod");
    if (!version)
        return finding_of(visit, bad, "%s fails %s: %s", name, place(visit), session->error.text);
    if (!text_matches(version, "^v(4\\.|3\\.(19|[2-9][0-9])\\.)"))
        return finding_of(visit, bad, "%.80s %s; the operator needs Helm 3.19 or 4", version,
                          place(visit));
    visit->helm = path;
    return finding_of(visit, RESULT_OK, "%.80s %s", version, place(visit));
}

/* As a definition would give it, with the chart that a new instance gets. */
static json_object *find_chart(struct visit *visit)
{
    struct session *session = visit->session;
    json_object *chart = json_at(visit->config, "nextcloud.chart");
    json_object *map = session_get(session, KIND_VERSION_MAP, (struct address){.name = "default"});
    const struct pin *pin = pin_request(visit->arena, NULL, "stable", map, &session->error);

    return json_build(
        visit->arena, "{url: %s, chartName: %s, chartVersion: %s}",
        text_or(json_text(chart, "repository"),
                object_annotation(visit->lease, ANNOTATION_CHART_REPOSITORY)),
        text_or(json_text(chart, "name"), object_annotation(visit->lease, ANNOTATION_CHART_NAME)),
        pin ? pin->current.chart_version : NULL);
}

struct finding doctor_operator_check_chart_source(struct visit *visit)
{
    struct arena *arena = visit->arena;
    struct error *error = &visit->session->error;
    json_object *chart = find_chart(visit);
    const char *url = json_text(chart, "url"), *name = json_text(chart, "chartName");
    const char *version = json_text(chart, "chartVersion");

    if (!url)
        return finding_of(visit, RESULT_SKIPPED,
                          "not checked: no Lease tells of it; give --config");
    if (!version)
        return finding_of(visit, RESULT_FAILED, "%s", error->text);
    if (!source_check(json_build(arena, "{helm: %p}", chart), error))
        return finding_of(
            visit, RESULT_FAILED,
            "its URL, name or version is malformed; check nextcloud.chart and the version map");
    if (!visit->helm)
        return finding_of(visit, RESULT_SKIPPED, "not checked: %s needs a helm to try it with",
                          url);

    bool in_registry = text_starts_with(url, "oci://");
    const char *slash = url[strlen(url) - 1] == '/' ? "" : "/";
    if (!run_helm(visit,
                  json_build(arena, "[%s, 'show', 'chart', %s, %s, '--', %s]", visit->helm,
                             text_format(arena, "--version=%s", version),
                             in_registry ? NULL : text_format(arena, "--repo=%s", url),
                             in_registry ? text_format(arena, "%s%s%s", url, slash, name) : name)))
        return finding_of(
            visit, visit->pod || visit->config ? RESULT_FAILED : RESULT_WARNING,
            "cannot fetch %s %s from %s %s; check nextcloud.chart and the network: %s", name,
            version, url, place(visit), error->text);
    return finding_of(visit, RESULT_OK, "%s has %s %s", url, name, version);
}
