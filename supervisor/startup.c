/* Finding the configuration, the credentials and the programs. */
#include "supervisor/startup.h"

#include <stdlib.h>
#include <unistd.h>

#include "ipc/messages.h"
#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/kube/access.h"
#include "lib/model/config.h"

static bool find_helm(struct arena *arena, json_object *config, struct error *error)
{
    const char *name = json_text(config, "programs.helm"), *path = program_find(arena, name);

    if (!path)
        return fail(error,
                    "cannot find the program %s; install Helm 3.19 or 4 on PATH, or set "
                    "programs.helm in the configuration",
                    name);
    json_set(config, "programs.helm", json_string(arena, path));
    return true;
}

static bool prepare_cache(struct arena *arena, json_object *config, struct error *error)
{
    const char *folder = text_or(json_text(config, "cacheDirectory"), getenv("CACHE_DIRECTORY"));

    if (!folder)
        folder = text_format(arena, "%s/" PACKAGE_NAME "-%u", text_or(getenv("TMPDIR"), "/tmp"),
                             geteuid());
    if (!folder_make_private(folder, error))
        return fail(error, "%s; set cacheDirectory in the configuration", error->text);
    json_put(config, "cacheDirectory", json_string(arena, folder));
    return true;
}

static bool read_environment(struct arena *arena, json_object *config, struct error *error)
{
    const char *interval = getenv("TIMER_MAINTENANCE_INTERVAL");
    double seconds;

    if (!interval || !*interval)
        return true;
    if (!duration_parse(interval, &seconds) || seconds < 1)
        return fail(
            error,
            "TIMER_MAINTENANCE_INTERVAL is \"%.40s\"; give at least 1 second, as a number or "
            "as a duration such as 15m",
            interval);
    json_set(config, "timers.maintenance", json_build(arena, "%ld", (long)(seconds * 1000)));
    return true;
}

/* Beside the supervisor, as in a build folder, or else where `make install` puts them. */
static const char *find_workers(struct arena *arena, struct error *error)
{
    const char *self = arena_keep(arena, realpath("/proc/self/exe", NULL), free);
    const char *here = folder_of(arena, text_or(self, "."));
    const char *folders[] = {here, text_format(arena, "%s/../libexec/" PACKAGE_NAME, here),
                             WORKER_FOLDER};
    const char *missing = NULL;

    array_each (folder, folders) {
        missing = NULL;
        array_each (program, worker_programs)
            if (!program_find(arena, text_format(arena, "%s/%s", *folder, *program)))
                missing = *program;
        if (!missing)
            return *folder;
    }
    error_set(error, NULL,
              "cannot find all the workers in %s or " WORKER_FOLDER "; run make install", here);
    return NULL;
}

bool startup_prepare(struct arena *arena, const struct options *options, struct startup *startup_r,
                     struct error *error)
{
    const char *text = options->config ? file_read(arena, options->config, error) : "";
    json_object *config =
        text ? config_parse(arena, text_or(options->config, ""), text, error) : NULL;
    json_object *source =
        config ? access_find_source(arena, options->kubeconfig, options->context, error) : NULL;

    if (!source || !read_environment(arena, config, error) || !find_helm(arena, config, error) ||
        !prepare_cache(arena, config, error))
        return false;
    /* Never a kubeconfig's namespace: whoever runs the operator next must find the locks. */
    if (!json_at(config, "namespace"))
        json_put(config, "namespace",
                 json_string(arena, text_or(json_text(source, "namespace"), PACKAGE_NAME)));
    json_put(config, "startedAt", json_build(arena, "%ld", (long)time(NULL)));
    *startup_r = (struct startup){config, source, find_workers(arena, error)};
    return startup_r->worker_folder;
}
