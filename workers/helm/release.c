/* The release engine. A release's state is read from the labels of its Secrets, without helm. */
#include "workers/helm/release.h"

#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/model/names.h"
#include "workers/helm/helm.h"
#include "workers/store.h"

#define LABEL_RELEASED_BY API_GROUP "/released-by"

static long number_of(json_object *revision)
{
    long number;
    return text_to_integer(object_label(revision, "version"), &number) ? number : 0;
}

static bool read_latest(struct job *job, const struct release *release, json_object **latest_r,
                        bool *ours_r)
{
    json_object *revisions =
        store_list_metadata(job, KIND_ANY_SECRET, release->address.namespace,
                            text_format(job->arena, "owner=helm,name=%s", release->address.name));

    *latest_r = NULL;
    *ours_r = false;
    json_each (revision, revisions) {
        *ours_r |= object_label(revision, LABEL_RELEASED_BY) != NULL;
        if (number_of(revision) > number_of(*latest_r))
            *latest_r = revision;
    }
    return revisions;
}

bool release_exists(struct job *job, const struct release *release, bool *exists_r)
{
    json_object *latest;
    return read_latest(job, release, &latest, exists_r);
}

bool release_remove(struct job *job, const struct release *release)
{
    json_object *arguments = json_build(job->arena, "['uninstall', '--namespace', %s, '--', %s]",
                                        release->address.namespace, release->address.name);

    return helm_run(job, &(struct helm_call){arguments, .acting_as = release->acting_as}) ||
           strstr(job->error.text, "release: not found");
}

/*
 * Only one job runs for a release and its helm dies with it, so an unfinished revision is a dead
 * one. Without it, helm starts from the revision before, and adopts what the dead one had made.
 */
static bool clear_the_way(struct job *job, const struct release *release)
{
    json_object *latest;
    bool ours;

    if (!read_latest(job, release, &latest, &ours))
        return false;
    if (latest && !ours)
        return refuse(&job->error, "NameInUse",
                      "the Helm release %s/%s exists and the operator did not make it; use another "
                      "name for the instance",
                      release->address.namespace, release->address.name);
    const char *state = object_label(latest, "status");
    if (text_equal(state, "uninstalling"))
        return release_remove(job, release);
    if (!text_starts_with(state, "pending-"))
        return true;
    log_info("dropping revision %ld, which was cut off in %s", number_of(latest), state);
    return store_delete(job, KIND_ANY_SECRET, latest);
}

static const char *in_utc(struct arena *arena, const char *timestamp)
{
    time_t time;
    return timestamp_parse(timestamp, &time) ? timestamp_format(arena, time) : NULL;
}

static json_object *summarize(struct job *job, const char *output)
{
    struct arena *arena = job->arena;
    json_object *printed = json_parse(arena, output, strlen(output), &job->error);

    if (!printed) {
        error_add_context(&job->error, "helm upgrade printed something else than a release");
        return NULL;
    }
    return json_build(arena,
                      "{name: %s, version: %ld, info: {status: %s, description: %s,"
                      " firstDeployed: %s, lastDeployed: %s}}",
                      json_text(printed, "name"), json_integer(printed, "version", 0),
                      json_text(printed, "info.status"), json_text(printed, "info.description"),
                      in_utc(arena, json_text(printed, "info.first_deployed")),
                      in_utc(arena, json_text(printed, "info.last_deployed")));
}

json_object *release_apply(struct job *job, const struct release *release, const char *chart_path,
                           json_object *values)
{
    int major = helm_major_version(job);

    if (!major || !clear_the_way(job, release))
        return NULL;
    /* Client-side on Helm 4 too, so that both undo a changed field rather than stop at it. */
    struct helm_call upgrade = {
        json_build(job->arena,
                   "['upgrade', '--install', '--namespace', %s, '--values=-', '--reset-values',"
                   " '--history-max=5', '--output=json', '--labels', %s, %s, '--', %s, %s]",
                   release->address.namespace, LABEL_RELEASED_BY "=" PACKAGE_NAME,
                   major >= 4 ? "--server-side=false" : NULL, release->address.name, chart_path),
        .input = json_print(job->arena, values),
        .acting_as = release->acting_as,
    };
    const char *output = helm_run(job, &upgrade);
    return output ? summarize(job, output) : NULL;
}
