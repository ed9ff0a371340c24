/*
 * An application's release. Each revision is labelled with a digest of what it was made from, so
 * the release itself says whether helm has to run, whatever the chart draws at random.
 */
#include "workers/helm/application/application.h"

#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/application/application_values.h"
#include "workers/helm/engine/failed_revisions.h"
#include "workers/helm/engine/objects.h"
#include "workers/store.h"

#define ORIGIN_INSTALLED "installed"
#define ORIGIN_TAKEN_OVER "taken-over"

static bool was_taken_over(const struct pass *pass)
{
    const char *origin = pass->history.latest ? history_label(&pass->history, LABEL_ORIGIN)
                                              : text_or(pass->former_origin, ORIGIN_INSTALLED);
    return !text_equal(origin, ORIGIN_INSTALLED);
}

const char *pass_origin(const struct pass *pass)
{
    return was_taken_over(pass) ? ORIGIN_TAKEN_OVER : ORIGIN_INSTALLED;
}

bool pass_lacks_defaults(const struct pass *pass)
{
    return was_taken_over(pass) && application_needs_defaults(pass->job->object, pass->definition);
}

/* A release that has run without this check may have had an unknown field all along. */
static bool is_strict(const struct pass *pass)
{
    return pass->history.latest ? history_label(&pass->history, LABEL_STRICT) != NULL
                                : !was_taken_over(pass);
}

bool pass_choose_values(struct pass *pass)
{
    struct job *job = pass->job;
    json_object *server =
        kube_request(job->arena, job->kube, KUBE_GET, "/version", NULL, &job->error);

    if (!server)
        return fail_within(&job->error, "cannot read the cluster's version");
    /* Kubermatic never applied the defaults, so they would change a running application. */
    pass->values = application_values(
        job->arena, job->object, was_taken_over(pass) ? NULL : pass->definition,
        cluster_facts(job->arena, json_at(job->config, "applications.cluster"), server),
        &job->error);
    return pass->values;
}

/* Helm hands labels on to a revision that somebody else makes. The number tells that one apart. */
static const char *digest_for(const struct pass *pass, long revision)
{
    struct arena *arena = pass->job->arena;

    return json_digest(arena, json_build(arena, "[%ld, %p, %s, %d]", revision, pass->origin,
                                         pass->values, pass->release.options.enable_dns));
}

bool pass_is_up_to_date(const struct pass *pass)
{
    const struct history *history = &pass->history;

    return text_equal(history->state, "deployed") &&
           text_equal(object_label(history->latest, LABEL_INPUTS),
                      digest_for(pass, history->number));
}

/* Labels and annotations are added and never removed, and neither is the namespace. */
static bool ensure_namespace(struct job *job)
{
    json_object *wanted = json_at(job->object, "spec.namespace"), *found;
    struct address address = {.name = json_text(wanted, "name")};
    json_object *marks = json_build(job->arena, "{metadata: {labels: %p, annotations: %p}}",
                                    json_at(wanted, "labels"), json_at(wanted, "annotations"));

    if (!store_read(job, KIND_NAMESPACE, address, LIVE, &found))
        return false;
    if (!json_flag(wanted, "create", true))
        return found ||
               fail(&job->error,
                    "there is no namespace %s and spec.namespace.create is false; create it",
                    address.name);
    if (found)
        return store_update(job, KIND_NAMESPACE, &found, json_merge(job->arena, found, marks));
    json_object *fresh =
        json_merge(job->arena, kind_new_object(job->arena, KIND_NAMESPACE, address), marks);
    return store_create(job, KIND_NAMESPACE, fresh, &found) && (found || job_lost_race(job));
}

static json_object *describe_latest(struct pass *pass)
{
    return release_describe(pass->job, &pass->release, pass->history.number);
}

/* A failed helm prints no release, so what it left is asked for. Its error is the one to keep. */
static bool take_stock_of_failure(struct pass *pass)
{
    struct job *job = pass->job;
    struct error cause = job->error;

    if (job->stale)
        return false;
    if (release_read(job, &pass->release, &pass->history)) {
        pass->helm_gave_up = !history_is_unfinished(&pass->history);
        pass_set_release(pass, pass->history.latest ? describe_latest(pass) : NULL);
    }
    job->error = cause;
    return false;
}

static bool clear_up(struct pass *pass, json_object *revision)
{
    return failed_revisions_sweep(pass->job, &pass->release, revision) &&
           pass_supersede_claims(pass);
}

static bool upgrade(struct pass *pass)
{
    struct job *job = pass->job;
    const struct release *release = &pass->release;
    const char *origin = pass_origin(pass);
    bool strict = is_strict(pass);

    pass->release.without_schemas = strict;
    pass_set_condition(pass, "Ready", "Unknown", REASON_INSTALLATION_IN_PROGRESS,
                       "application is installing or upgrading");
    if (!pass_publish(pass))
        return false;
    if (!failed_revisions_prepare(job, release, &pass->history) ||
        !release_recover(job, release, &pass->history))
        return false;

    const char *labels = text_format(job->arena, LABEL_ORIGIN "=%s," LABEL_INPUTS "=%s%s", origin,
                                     digest_for(pass, pass->history.number + 1),
                                     strict ? "," LABEL_STRICT "=true" : "");
    json_object *revision =
        release_apply(job, release, &pass->history, pass->archive, pass->values, labels);
    if (!revision)
        return take_stock_of_failure(pass);
    pass->unknown_fields = strict ? json_text(revision, "unknownFields") : NULL;
    pass_set_release(pass, revision);
    return pass_catch_up(pass) && clear_up(pass, revision);
}

bool pass_install(struct pass *pass)
{
    struct job *job = pass->job;
    struct repair repair;

    if (!ensure_namespace(job) || !pass_verify(pass))
        return false;
    if (!pass_is_up_to_date(pass))
        return upgrade(pass);
    json_object *revision = describe_latest(pass);
    if (!revision || !objects_repair(job, &pass->release, revision, &repair))
        return false;
    pass_set_release(pass, revision);
    pass->unknown_fields = is_strict(pass) ? repair.unknown_fields : NULL;
    return repair.whole ? clear_up(pass, revision) : upgrade(pass);
}

bool pass_uninstall(struct pass *pass)
{
    return pass_prepare_uninstall(pass) &&
           failed_revisions_remove(pass->job, &pass->release, &pass->history) &&
           (!pass->history.latest || release_remove(pass->job, &pass->release)) &&
           pass_finish_uninstall(pass);
}
