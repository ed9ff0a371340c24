/* The release engine. A release's state is read from the labels of its Secrets, without helm. */
#include "workers/helm/release.h"

#include <math.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/model/manifest.h"
#include "workers/helm/helm.h"
#include "workers/status.h"
#include "workers/store.h"

static long number_of(json_object *revision)
{
    long number;
    return text_to_integer(object_label(revision, "version"), &number) ? number : 0;
}

bool release_read(struct job *job, const struct release *release, struct history *history_r)
{
    json_object *latest = NULL;
    json_object *revisions =
        store_list_metadata(job, KIND_ANY_SECRET, release->address.namespace,
                            text_format(job->arena, "owner=helm,name=%s", release->address.name));

    json_each (revision, revisions)
        if (number_of(revision) > number_of(latest))
            latest = revision;
    *history_r =
        (struct history){revisions, latest, number_of(latest), object_label(latest, "status")};
    return revisions;
}

const char *history_state_of(const struct history *history, long number)
{
    json_each (revision, history->revisions)
        if (number_of(revision) == number)
            return object_label(revision, "status");
    return NULL;
}

long history_before(const struct history *history, long number)
{
    long before = 0;

    json_each (revision, history->revisions)
        if (number_of(revision) < number && number_of(revision) > before)
            before = number_of(revision);
    return before;
}

const char *history_label(const struct history *history, const char *key)
{
    json_each (revision, history->revisions)
        if (object_label(revision, key))
            return object_label(revision, key);
    return NULL;
}

bool history_is_unfinished(const struct history *history)
{
    return text_starts_with(history->state, "pending-") ||
           text_equal(history->state, "uninstalling");
}

static const char *timeout_flag(struct arena *arena, const struct deploy_options *options)
{
    return options->timeout > 0
               ? text_format(arena, "--timeout=%ldms", lround(options->timeout * 1000))
               : NULL;
}

/* Helm grants the timeout anew to hooks before, to the wait, to hooks after and to a rollback. */
static void allow_for_timeout(struct job *job, const struct deploy_options *options)
{
    enum { STEPS = 4 };

    if (options->timeout > 0)
        job_extend_deadline(job, STEPS * options->timeout);
}

bool release_remove(struct job *job, const struct release *release)
{
    json_object *arguments = json_build(
        job->arena, "['uninstall', '--namespace', %s, %s, '--', %s]", release->address.namespace,
        timeout_flag(job->arena, &release->options), release->address.name);

    allow_for_timeout(job, &release->options);
    return helm_run(job, &(struct helm_call){arguments, .acting_as = release->acting_as}) ||
           strstr(job->error.text, "release: not found");
}

/*
 * Only one job runs for a release and its helm dies with it, so an unfinished revision is a dead
 * one. Without it, helm starts from the revision before, and adopts what the dead one had made.
 */
bool release_recover(struct job *job, const struct release *release, struct history *history)
{
    if (!history_is_unfinished(history))
        return true;
    log_info("dropping revision %ld, which was cut off in %s", history->number, history->state);
    bool cleared = text_equal(history->state, "uninstalling")
                       ? release_remove(job, release)
                       : store_delete(job, KIND_ANY_SECRET, history->latest);
    return cleared && release_read(job, release, history) &&
           (!history_is_unfinished(history) || job_lost_race(job));
}

static json_object *run_for_revision(struct job *job, const struct helm_call *call)
{
    const char *output = helm_run(job, call);
    json_object *printed =
        output ? json_parse(job->arena, output, strlen(output), &job->error) : NULL;

    if (output && !printed)
        error_add_context(&job->error, "helm printed something else than a release");
    return printed;
}

/* Helm 4 is held to Helm 3's ways: it undoes a changed field, and knows ready by the same rules. */
static json_object *option_flags(struct arena *arena, const struct deploy_options *options,
                                 int major)
{
    const char *wait = major >= 4 ? "--wait=legacy" : "--wait";
    const char *atomic = major >= 4 ? "--rollback-on-failure" : "--atomic";

    return json_build(arena, "[%s, %s, %s, %s, %s]", major >= 4 ? "--server-side=false" : NULL,
                      options->wait || options->atomic ? wait : NULL,
                      options->atomic ? atomic : NULL, options->enable_dns ? "--enable-dns" : NULL,
                      timeout_flag(arena, options));
}

static void note_unknown_fields(struct job *job, json_object *revision, const char *warnings)
{
    const char *fields = manifest_unknown_fields(job->arena, warnings);

    json_put(revision, "unknownFields", json_string(job->arena, fields));
    if (fields)
        status_announce(job, "Warning", "UnknownFields", release_blame_fields(job->arena, fields));
}

const char *release_blame_fields(struct arena *arena, const char *fields)
{
    return text_format(arena,
                       "the API server does not know %s, and the release runs without that; "
                       "correct the chart or its values",
                       fields);
}

/* An install is two requests cheaper, and fails if somebody has made the release meanwhile. */
static json_object *verb_for(struct arena *arena, const struct history *history)
{
    return history->latest
               ? json_build(arena, "['upgrade', '--install', '--reset-values', '--history-max=5']")
               : json_build(arena, "['install']");
}

json_object *release_apply(struct job *job, const struct release *release,
                           const struct history *history, const char *chart_path,
                           const char *values, const char *labels)
{
    struct arena *arena = job->arena;
    int major = helm_major_version(job);
    const char *warnings = "";

    if (!major)
        return NULL;
    json_object *arguments = verb_for(arena, history);
    json_each (flag,
               json_build(arena,
                          "['--namespace', %s, '--values=-', '--output=json', '--labels', %s, %s]",
                          release->address.namespace, labels,
                          release->without_schemas ? "--disable-openapi-validation" : NULL))
        json_append(arguments, flag);
    json_each (flag, option_flags(arena, &release->options, major))
        json_append(arguments, flag);
    json_each (operand, json_build(arena, "['--', %s, %s]", release->address.name, chart_path))
        json_append(arguments, operand);
    allow_for_timeout(job, &release->options);
    json_object *revision = run_for_revision(
        job, &(struct helm_call){arguments, values, release->acting_as, .warnings_r = &warnings});
    if (revision)
        note_unknown_fields(job, revision, warnings);
    return revision;
}

json_object *release_describe(struct job *job, const struct release *release, long number)
{
    json_object *arguments = json_build(
        job->arena, "['status', '--namespace', %s, '--revision', %ld, '--output=json', '--', %s]",
        release->address.namespace, number, release->address.name);

    return run_for_revision(job, &(struct helm_call){arguments, .acting_as = release->acting_as});
}

static const char *in_utc(struct arena *arena, const char *timestamp)
{
    time_t time;
    return timestamp_parse(timestamp, &time) ? timestamp_format(arena, time) : NULL;
}

json_object *release_summary(struct arena *arena, json_object *described)
{
    return json_build(arena,
                      "{name: %s, version: %ld, info: {status: %s, description: %s,"
                      " firstDeployed: %s, lastDeployed: %s}}",
                      json_text(described, "name"), json_integer(described, "version", 0),
                      json_text(described, "info.status"), json_text(described, "info.description"),
                      in_utc(arena, json_text(described, "info.first_deployed")),
                      in_utc(arena, json_text(described, "info.last_deployed")));
}
