/*
 * The configure job. It checks each new pod once, and applies each new configuration once. For a
 * spare's pod that it has checked, a handover is a single exec.
 */
#include "workers/occ/configure.h"

#include "lib/model/binding.h"
#include "lib/model/names.h"
#include "lib/model/occ_output.h"
#include "lib/model/parts.h"
#include "lib/model/record.h"
#include "workers/status.h"
#include "workers/store.h"

/* What Nextcloud refuses is often cured inside the pod, where no watch sees it. */
#define RECHECK_SECONDS 15.0

static const char *desired(const struct job *job, const char *what)
{
    return json_text(json_at(job->object, "status.desired"), what);
}

static bool is_configured(const struct job *job)
{
    return text_equal(desired(job, "configuration"),
                      json_text(job->object, "status.achieved.configuration"));
}

static bool has_work(struct job *job, struct rollout *rollout_r)
{
    struct arena *arena = job->arena;
    const char *mark = binding_mark(arena, job->object);

    if (!desired(job, "configuration") || (mark && !text_equal(mark, desired(job, "binding"))))
        return false;
    *rollout_r =
        rollout_observe(arena, job->object, desired(job, "release"),
                        store_cached(job, KIND_DEPLOYMENT, object_address(job->object)),
                        store_linked(job, KIND_POD, LINK_INSTANCE, object_key(arena, job->object)));
    return rollout_r->complete && rollout_r->pod && !(rollout_r->pod_checked && is_configured(job));
}

static bool read_record(struct configuration *configuration)
{
    struct job *job = configuration->job;
    struct arena *arena = job->arena;

    if (!store_read(job, KIND_RECORD, part_address(arena, job->object, PART_RECORD), LIVE,
                    &configuration->record))
        return false;
    configuration->setup = record_get(arena, configuration->record, "setup");
    configuration->applied = record_get(arena, configuration->record, "applied");
    const char *digest =
        configuration_digest(arena, configuration->setup, json_at(job->object, "status.desired"));
    /* The record is written first, so a newer digest is on its way to the status. */
    return (configuration->applied && text_equal(digest, desired(job, "configuration"))) ||
           job_lost_race(job);
}

bool configuration_save(struct configuration *configuration)
{
    json_object *edited = json_copy(configuration->job->arena, configuration->record);

    record_put(edited, "applied", configuration->applied);
    return store_update(configuration->job, KIND_RECORD, &configuration->record, edited);
}

json_object *configuration_secret(struct configuration *configuration, const char *name)
{
    struct job *job = configuration->job;
    json_object *secret;

    if (store_read(job, KIND_SECRET, (struct address){object_namespace(job->object), name}, WHOLE,
                   &secret) &&
        !secret)
        error_set(&job->error, NULL, "the Secret %s is gone", name);
    return secret;
}

static bool check_pod(struct configuration *configuration, json_object *pod, json_object *status)
{
    struct job *job = configuration->job;
    struct occ *occ = &configuration->occ;

    json_set(status, "achieved.pod", NULL);
    if (!occ_run(occ, TEXTS("status", "--output=json")))
        return false;
    json_object *state = occ->exit_code == 0 ? occ_output_json(job->arena, occ->output) : NULL;
    if (!state)
        return occ_complain(occ, NULL, "cannot read Nextcloud's status");
    if (!occ_status_check(state, &job->error))
        return false;
    json_put(status, "version", json_string(job->arena, json_text(state, "versionstring")));

    if (!json_flag(configuration->applied, "installed", false)) {
        json_put(configuration->applied, "installed", json_boolean(job->arena, true));
        if (!admin_warm_up(configuration) || !configuration_save(configuration))
            return false;
    }
    json_set(status, "achieved.pod", json_at(pod, "metadata.uid"));
    return true;
}

static bool configure(struct configuration *configuration, const struct rollout *rollout,
                      json_object *status)
{
    struct job *job = configuration->job;

    /* Without a lasting volume, a new pod is a new Nextcloud. */
    if (!rollout->pod_checked && json_flag(configuration->setup, "ephemeral", false)) {
        json_set(status, "achieved.configuration", NULL);
        json_put(configuration->applied, "admin", NULL);
    }
    if (!rollout->pod_checked && !check_pod(configuration, rollout->pod, status))
        return false;
    if (text_equal(desired(job, "configuration"), json_text(status, "achieved.configuration")))
        return true;

    /* From here on a failure may leave it half done, so what was achieved no longer stands. */
    json_set(status, "achieved.configuration", NULL);
    if (!admin_apply(configuration) || !settings_apply(configuration))
        return false;
    /* In any state but the usual one, occ has a banner for it. Only then is a second look needed.
     */
    if (*configuration->occ.errors && !check_pod(configuration, rollout->pod, status))
        return false;
    json_set(status, "achieved.configuration",
             json_string(job->arena, desired(job, "configuration")));
    return true;
}

static const char *tenant_of(struct job *job)
{
    bool spare = text_equal(object_label(job->object, LABEL_ASSIGNED), ASSIGNED_NO);
    return text_or(desired(job, "binding"), spare ? OCC_TENANT_NONE : OCC_TENANT_ANY);
}

bool configure_job(struct job *job)
{
    struct rollout rollout;

    if (!has_work(job, &rollout))
        return true;
    if (!store_reload(job))
        return false;
    if (!has_work(job, &rollout))
        return true;

    struct configuration configuration = {job, {job, object_name(rollout.pod), tenant_of(job)}};
    json_object *status = status_draft(job);
    bool done = read_record(&configuration) && configure(&configuration, &rollout, status);
    if (job->stale)
        return false;
    if (done) {
        status_set_condition(job, status, "Configured", "True", "Confirmed",
                             "occ has confirmed the configuration");
    } else {
        status_set_trouble(job, status, "Configured", REASON_OCC_FAILED);
        job_again_after(job, RECHECK_SECONDS);
    }
    return status_publish(job, status) && done;
}
