/* Downloading a chart with helm pull. */
#include "workers/helm/sources/chart.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/application/source.h"
#include "workers/helm/engine/helm.h"
#include "workers/helm/sources/chart_cache.h"
#include "workers/helm/sources/login.h"

#define KNOWN_AS "source"

static bool is_in_registry(const struct chart *chart)
{
    return text_starts_with(chart->repository, "oci://");
}

/* Helm takes a repository's password only from argv, unless it knows the repository by a name. */
static bool needs_name(const struct chart *chart)
{
    return chart->login && !is_in_registry(chart);
}

static json_object *pull_arguments(struct arena *arena, const struct chart *chart,
                                   const char *folder)
{
    bool has_slash = chart->repository[strlen(chart->repository) - 1] == '/';
    const char *reference = chart->name, *repository = NULL;

    if (needs_name(chart))
        reference = text_format(arena, KNOWN_AS "/%s", chart->name);
    else if (is_in_registry(chart))
        reference =
            text_format(arena, "%s%s%s", chart->repository, has_slash ? "" : "/", chart->name);
    else
        repository = text_format(arena, "--repo=%s", chart->repository);
    return json_build(arena, "['pull', %s, %s, %s, %s, %s, '--', %s]",
                      text_format(arena, "--destination=%s", folder),
                      text_format(arena, "--version=%s", chart->version), repository,
                      chart->insecure ? "--insecure-skip-tls-verify" : NULL,
                      chart->plain_http ? "--plain-http" : NULL, reference);
}

static bool pull(struct job *job, const void *recipe, const char *folder)
{
    const struct chart *chart = recipe;
    struct arena *arena = job->arena;
    json_object *known = json_build(arena, "[{name: %s, url: %s, insecure: %p}]", KNOWN_AS,
                                    chart->repository, json_boolean(arena, chart->insecure));
    json_object *environment =
        login_for_helm(job, chart->login, source_url_host(arena, chart->repository),
                       needs_name(chart) ? known : NULL);
    struct helm_call update = {json_build(arena, "['repo', 'update']"), .home = folder,
                               .environment = environment};
    struct helm_call download = {pull_arguments(arena, chart, folder), .home = folder,
                                 .environment = environment};

    return environment && (!needs_name(chart) || helm_run(job, &update)) &&
           helm_run(job, &download);
}

const char *chart_fetch(struct job *job, const struct chart *chart)
{
    struct arena *arena = job->arena;
    json_object *identity = json_build(arena, "[%s, %s, %s, %d, %p]", chart->repository,
                                       chart->name, chart->version, chart->insecure, chart->login);

    return chart_cache_get(job, json_print(arena, identity), pull, chart);
}
