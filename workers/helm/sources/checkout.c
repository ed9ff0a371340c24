/*
 * Helm follows a path, a symbolic link and a file:// dependency to wherever they lead, so each is
 * held to the checkout first.
 */
#include "workers/helm/sources/checkout.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/folder.h"
#include "lib/base/text.h"
#include "lib/base/yaml.h"
#include "lib/model/application/source.h"
#include "workers/helm/engine/helm.h"
#include "workers/helm/sources/login.h"

#define LOCAL "file://"

static bool lies_within(struct arena *arena, const char *path, const char *folder)
{
    return text_equal(path, folder) || text_starts_with(path, text_format(arena, "%s/", folder));
}

/* Where `path` really leads; NULL if that is nowhere, or outside `root`. */
static const char *resolve(struct arena *arena, const char *root, const char *path)
{
    const char *real = arena_keep(arena, realpath(path, NULL), free);
    return lies_within(arena, real, root) ? real : NULL;
}

/* A stray link is an error in the chart itself. Elsewhere it may have nothing to do with us. */
static bool cut_stray_links(struct job *job, const char *root, const char *chart)
{
    SCOPED_ARENA(arena);
    FTS *walk = fts_open((char *[]){text_format(arena, "%s", root), NULL},
                         FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool safe = true;

    if (!walk)
        return fail(&job->error, "cannot read the checkout: %s", strerror(errno));
    for (const FTSENT *file; safe && (file = fts_read(walk));) {
        const char *path = file->fts_path, *name = path + strlen(root);
        if (file->fts_info == FTS_ERR || file->fts_info == FTS_DNR || file->fts_info == FTS_NS)
            safe = fail(&job->error, "cannot read .%s: %s", name, strerror(file->fts_errno));
        else if (file->fts_info == FTS_SL && !resolve(arena, root, path))
            safe = lies_within(arena, path, chart)
                       ? fail(&job->error, "the link .%s leads out of the repository", name)
                       : folder_remove(path, &job->error);
    }
    fts_close(walk);
    return safe;
}

static bool write_over(const char *path, const char *text, struct error *error)
{
    FILE *file = unlink(path) == 0 ? fopen(path, "wxe") : NULL;
    bool written = file && fputs(text, file) >= 0;

    return (file && fclose(file) == 0 && written) ||
           fail(error, "cannot write %s: %s", path, strerror(errno));
}

/* Helm ignores the case of keys, so it is left with just what we have read of the lock file. */
static bool add_locked(struct job *job, const char *chart, const char *name,
                       json_object *dependencies)
{
    struct arena *arena = job->arena;
    const char *path = text_format(arena, "%s/%s", chart, name);
    struct yaml lock;

    if (access(path, F_OK) != 0)
        return true;
    const char *text = file_read(arena, path, &job->error);
    if (!text || !yaml_read(arena, name, text, &lock, &job->error))
        return false;
    json_object *kept = json_pick(
        arena, lock.root,
        TEXTS("digest", "dependencies.name", "dependencies.version", "dependencies.repository"));
    json_each (dependency, json_at(kept, "dependencies"))
        json_append(dependencies, dependency);
    return write_over(path, json_print(arena, kept), &job->error);
}

/* Helm prints Chart.yaml as it has understood it, with requirements.yaml merged in. */
static json_object *read_dependencies(struct job *job, const char *chart, const char *folder)
{
    struct arena *arena = job->arena;
    struct helm_call show = {json_build(arena, "['show', 'chart', '--', %s]", chart),
                             .home = folder};
    const char *text = helm_run(job, &show);
    json_object *dependencies = json_build(arena, "[]");
    struct yaml metadata;

    if (!text || !yaml_read(arena, "Chart.yaml", text, &metadata, &job->error))
        return NULL;
    json_each (dependency, json_at(metadata.root, "dependencies"))
        json_append(dependencies, dependency);
    return add_locked(job, chart, "Chart.lock", dependencies) &&
                   add_locked(job, chart, "requirements.lock", dependencies)
               ? dependencies
               : NULL;
}

/* The remote ones among the dependencies' repositories, as login_for_helm() takes them. */
static json_object *list_repositories(struct job *job, const char *root, const char *chart,
                                      json_object *dependencies)
{
    struct arena *arena = job->arena;
    json_object *repositories = json_build(arena, "[]");

    json_each (dependency, dependencies) {
        const char *url = text_or(json_text(dependency, "repository"), "");
        const char *name = text_or(json_text(dependency, "name"), "");
        const char *path = text_starts_with(url, LOCAL) ? url + strlen(LOCAL) : NULL;
        /* Helm drops "x/.." before it looks at x, so only leading dots mean the same to both. */
        bool stays_inside = text_matches(path, "^(\\.\\.?/)*([^/.][^/]*/?)*$|^(\\.\\./)*\\.\\.$") &&
                            resolve(arena, root, text_format(arena, "%s/%s", chart, path));
        if ((path && !stays_inside) || strchr(name, '/')) {
            error_set(&job->error, NO_REASON, "the dependency %s is not a folder of the repository",
                      name);
            return NULL;
        }
        if (text_matches(url, "^(https?|oci)://") && !json_find(repositories, "url", url))
            json_append(repositories,
                        json_build(arena, "{name: %s, url: %s}",
                                   text_format(arena, "r%zu", json_count(repositories)), url));
    }
    return repositories;
}

/* The host that, by helm's complaint, has turned it away for want of a login; NULL if none has. */
static const char *host_that_asked(struct job *job, json_object *repositories)
{
    struct arena *arena = job->arena;
    const char *complaint = job->error.text;

    if (!text_matches(complaint, " 40[13][ :]|credential not found"))
        return NULL;
    json_each (repository, repositories) {
        const char *host = source_url_host(arena, json_text(repository, "url"));
        if (strstr(complaint, text_format(arena, "://%s/", host)))
            return host;
    }
    return NULL;
}

static bool build_with_login_for(struct job *job, const char *host, json_object *login,
                                 json_object *repositories, struct helm_call *build)
{
    build->environment = login_for_helm(job, login, host, repositories);
    return build->environment && helm_run(job, build);
}

static bool build_dependencies(struct job *job, const struct checkout *checkout, const char *root,
                               const char *chart, const char *folder)
{
    struct arena *arena = job->arena;
    json_object *dependencies = read_dependencies(job, chart, folder);

    if (json_count(dependencies) == 0)
        return dependencies;
    json_object *repositories = list_repositories(job, root, chart, dependencies);
    if (!repositories)
        return false;
    struct helm_call build = {json_build(arena, "['dependency', 'build', '--', %s]", chart),
                              .home = folder};

    /* templateCredentials name no host, so a password goes only to the first that asks for one. */
    if (build_with_login_for(job, NULL, checkout->login, repositories, &build))
        return true;
    const char *host =
        json_at(checkout->login, "password") ? host_that_asked(job, repositories) : NULL;
    return host && build_with_login_for(job, host, checkout->login, repositories, &build);
}

bool checkout_package(struct job *job, const struct checkout *checkout, const char *folder)
{
    struct arena *arena = job->arena;
    const char *root = arena_keep(arena, realpath(checkout->root, NULL), free);

    if (!root)
        return fail(&job->error, "cannot read the checkout: %s", strerror(errno));
    const char *chart = resolve(arena, root, text_format(arena, "%s/%s", root, checkout->path));
    if (!chart || access(text_format(arena, "%s/Chart.yaml", chart), F_OK) != 0)
        return fail(&job->error, "the repository has no chart at the path %s", checkout->path);
    struct helm_call package = {json_build(arena, "['package', %s, '--', %s]",
                                           text_format(arena, "--destination=%s", folder), chart),
                                .home = folder};
    return cut_stray_links(job, root, chart) &&
           build_dependencies(job, checkout, root, chart, folder) && helm_run(job, &package);
}
