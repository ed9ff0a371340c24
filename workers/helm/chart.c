/* Downloading charts. An archive gets its name only when whole, so a killed download is harmless.
 */
#include "workers/helm/chart.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/base/crypto.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "workers/helm/helm.h"

static json_object *pull_arguments(struct arena *arena, const struct chart *chart,
                                   const char *folder)
{
    bool registry = text_starts_with(chart->repository, "oci://");
    bool has_slash = chart->repository[strlen(chart->repository) - 1] == '/';

    return json_build(arena, "['pull', %s, %s, %s, '--', %s]",
                      text_format(arena, "--destination=%s", folder),
                      text_format(arena, "--version=%s", chart->version),
                      registry ? NULL : text_format(arena, "--repo=%s", chart->repository),
                      registry ? text_format(arena, "%s%s%s", chart->repository,
                                             has_slash ? "" : "/", chart->name)
                               : chart->name);
}

static int is_archive(const struct dirent *entry)
{
    return text_matches(entry->d_name, "\\.tgz$");
}

/* It reaches the disk before it gets its name, as a broken one would be kept for ever. */
static bool keep_archive(const char *folder, const char *path, struct error *error)
{
    SCOPED_ARENA(arena);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_archive, NULL);

    arena_keep(arena, entries, free);
    for (int i = 0; i < count; i++)
        arena_keep(arena, entries[i], free);
    if (count != 1)
        return fail(error, "helm pull left no archive in %s", folder);
    const char *pulled = text_format(arena, "%s/%s", folder, entries[0]->d_name);
    int archive = arena_keep_descriptor(arena, open(pulled, O_RDONLY | O_CLOEXEC));
    return (archive >= 0 && fsync(archive) == 0 && rename(pulled, path) == 0) ||
           fail(error, "cannot store %s: %s", path, strerror(errno));
}

static bool download(struct job *job, const struct chart *chart, const char *folder,
                     const char *path)
{
    struct helm_call pull = {pull_arguments(job->arena, chart, folder), .home = folder};

    if (!folder_remove(folder, &job->error) || !folder_make_private(folder, &job->error))
        return false;
    if (!helm_run(job, &pull))
        return fail(&job->error, "%s; check nextcloud.chart and the chart version",
                    job->error.text);
    return keep_archive(folder, path, &job->error) && folder_remove(folder, &job->error);
}

const char *chart_fetch(struct job *job, const struct chart *chart)
{
    SCOPED_ARENA(while_locked);
    struct arena *arena = job->arena;
    const char *folder = helm_folder(job, "charts");

    if (!folder)
        return NULL;
    const char *identity =
        text_format(arena, "%s %s %s", chart->repository, chart->name, chart->version);
    const char *stem = text_format(arena, "%s/%s", folder, digest_text(arena, identity));
    const char *path = text_format(arena, "%s.tgz", stem);
    int lock = arena_keep_descriptor(while_locked, open(text_format(arena, "%s.lock", stem),
                                                        O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        error_set(&job->error, NULL, "cannot lock %s.lock: %s", stem, strerror(errno));
        return NULL;
    }
    bool present = access(path, R_OK) == 0 ||
                   download(job, chart, text_format(arena, "%s.partial", stem), path);
    return present ? path : NULL;
}
