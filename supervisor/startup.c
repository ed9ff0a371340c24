/* Finding the configuration, the credentials and the programs. */
#include "supervisor/startup.h"

#include <stdlib.h>
#include <unistd.h>

#include "ipc/messages.h"
#include "lib/base/duration.h"
#include "lib/base/file.h"
#include "lib/base/folder.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/access.h"

static bool find_helm(struct arena *arena, struct config_file *file, struct error *error)
{
    const char *name = json_text(file->config, "programs.helm"),
               *path = process_find_program(arena, name);

    if (!path) {
        error_set(error, NO_REASON, "cannot find the program %s", name);
        return config_file_blame(
            file, "programs.helm", error,
            "install Helm 3.19 or 4 on PATH, or set programs.helm in the configuration");
    }
    json_set(file->config, "programs.helm", json_string(arena, path));
    return true;
}

static bool make_cache(json_object *config, struct error *error)
{
    return folder_make_private(json_text(config, "cacheDirectory"), error) ||
           fail(error, "%s; set cacheDirectory in the configuration", error->text);
}

static const char *default_cache(struct arena *arena)
{
    return text_or(
        getenv("CACHE_DIRECTORY"),
        text_format(arena, "%s/" PACKAGE_NAME "-%u", text_or(getenv("TMPDIR"), "/tmp"), geteuid()));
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
            if (!process_find_program(arena, text_format(arena, "%s/%s", *folder, *program)))
                missing = *program;
        if (!missing)
            return *folder;
    }
    error_set(error, NO_REASON,
              "cannot find all the workers in %s or " WORKER_FOLDER "; run make install", here);
    return NULL;
}

bool startup_read_file(struct arena *arena, const char *path, struct config_file *file_r,
                       struct error *error)
{
    const char *text = path ? file_read(arena, path, error) : "";
    json_object *config = text ? config_parse(arena, text_or(path, ""), text, error) : NULL;

    *file_r = (struct config_file){path, text, config};
    return config && read_environment(arena, config, error);
}

bool startup_complete(struct arena *arena, const struct startup *startup, struct config_file *file,
                      struct error *error)
{
    /* Never a kubeconfig's namespace: whoever runs the operator next must find the locks. */
    json_object *found = json_build(arena, "{namespace: %s, cacheDirectory: %s, startedAt: %ld}",
                                    text_or(json_text(startup->source, "namespace"), PACKAGE_NAME),
                                    default_cache(arena), (long)startup->time);

    file->config = json_merge(arena, found, file->config);
    return find_helm(arena, file, error);
}

bool startup_prepare(struct arena *arena, const struct options *options, struct startup *startup_r,
                     struct error *error)
{
    struct config_file *file = &startup_r->file;

    *startup_r = (struct startup){.time = time(NULL)};
    if (!startup_read_file(arena, options->config, file, error))
        return false;
    log_configure(json_text(file->config, "log.level"), json_text(file->config, "log.format"));
    startup_r->source = access_find_source(arena, options->kubeconfig, options->context, error);
    if (!startup_r->source || !startup_complete(arena, startup_r, file, error) ||
        !make_cache(file->config, error))
        return false;
    startup_r->worker_folder = find_workers(arena, error);
    return startup_r->worker_folder;
}
