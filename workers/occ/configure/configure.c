/*
 * The configure job: the order of its steps. It checks each new pod once, and applies each new
 * configuration once. For a spare's pod that it has checked, a handover is a single exec.
 */
#include "workers/occ/configure/configure.h"

#include <sys/param.h>

#include "lib/base/json_tree.h"
#include "lib/config/config.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/record.h"
#include "lib/model/pool/binding.h"
#include "workers/status.h"
#include "workers/store.h"

/* What Nextcloud refuses is often cured inside the pod, where no watch sees it. */
#define RECHECK_SECONDS 15.0

static const char *desired(const struct job *job, const char *what)
{
    return json_text(json_at(job->object, "status.desired"), what);
}

static struct agenda decide(const struct configuration *configuration, bool pod_checked)
{
    struct job *job = configuration->job;
    time_t now = time(NULL);
    struct agenda agenda = agenda_decide(&(struct agenda_facts){
        .instance = job->object,
        .setup = configuration->setup,
        .applied = configuration->applied,
        .pod_checked = pod_checked,
        .now = now,
        .started = json_integer(job->config, "startedAt", 0),
        .interval = MAX((long)config_seconds(job->config, "timers.maintenance"), 1),
    });

    if (agenda.next)
        job_again_after(job, difftime(agenda.next, now));
    return agenda;
}

/* Leaves the agenda empty while the pods are not up, or the instance job has yet to decide. */
static bool observe(struct configuration *configuration, enum freshness freshness,
                    struct rollout *rollout_r)
{
    struct job *job = configuration->job;
    struct arena *arena = job->arena;
    const char *mark = binding_mark(arena, job->object);
    bool awaits_binding = mark && !text_equal(mark, desired(job, "binding"));

    configuration->agenda = (struct agenda){0};
    *rollout_r =
        rollout_observe(arena, job->object, desired(job, "release"),
                        store_cached(job, KIND_DEPLOYMENT, object_address(job->object)),
                        store_linked(job, KIND_POD, LINK_INSTANCE, object_key(arena, job->object)));
    if (!desired(job, "configuration") || awaits_binding || !rollout_r->complete || !rollout_r->pod)
        return true;
    if (!store_read(job, KIND_CONFIG_MAP, part_address(arena, job->object, PART_RECORD), freshness,
                    &configuration->record))
        return false;
    if (!record_check(configuration->record, &job->error)) {
        job_again_after(job, RECHECK_SECONDS); /* the instance job reports it */
        return false;
    }
    configuration->setup = record_get(arena, configuration->record, "setup");
    configuration->applied = record_get(arena, configuration->record, "applied");
    const char *digest =
        configuration_digest(arena, configuration->setup, json_at(job->object, "status.desired"));
    if (configuration->applied && text_equal(digest, desired(job, "configuration")))
        configuration->agenda = decide(configuration, rollout_r->pod_checked);
    else if (freshness == FROM_CACHE)
        configuration->agenda.configure = true; /* a live look will tell */
    else
        return job_lost_race(job); /* the record is written first; its digest is on its way */
    return true;
}

bool configuration_save(struct configuration *configuration)
{
    struct job *job = configuration->job;
    json_object *edited = json_copy(job->arena, configuration->record);

    record_put(edited, "applied", configuration->applied);
    /* What a long step has done must not be lost because another key has changed meanwhile. */
    return store_update_own(job, KIND_CONFIG_MAP, &configuration->record, edited);
}

json_object *configuration_secret(struct configuration *configuration, const char *name)
{
    struct job *job = configuration->job;
    json_object *secret;

    if (store_read(job, KIND_SECRET, (struct address){object_namespace(job->object), name},
                   LIVE_FULL, &secret) &&
        !secret)
        error_set(&job->error, NO_REASON, "the Secret %s is gone", name);
    return secret;
}

bool configuration_secret_value(struct configuration *configuration, const char *path,
                                const char **value_r)
{
    const char *name = json_text(json_at(configuration->setup, path), "secret");
    json_object *secret = name ? configuration_secret(configuration, name) : NULL;

    *value_r = secret_value(configuration->job->arena, secret, "value");
    return !name || secret;
}

bool configuration_is_upgrading(const struct configuration *configuration)
{
    const char *finished = json_text(configuration->applied, "version");
    return finished && !text_equal(finished, desired(configuration->job, "version"));
}

bool configuration_read_state(struct configuration *configuration)
{
    struct occ *occ = &configuration->occ;

    if (!occ_run(occ, TEXTS("status", "--output=json")))
        return false;
    json_set(configuration->status, "achieved.pod", NULL);
    configuration->state =
        occ->exit_code == 0 ? occ_output_json(occ->job->arena, occ->output) : NULL;
    return configuration->state || occ_complain(occ, NO_REASON, "cannot read Nextcloud's status");
}

static bool note_install(struct configuration *configuration)
{
    struct job *job = configuration->job;

    if (json_flag(configuration->applied, "installed", false))
        return true;
    json_put(configuration->applied, "installed", json_boolean(job->arena, true));
    json_put(configuration->applied, "version", json_at(job->object, "status.desired.version"));
    return admin_warm_up(configuration) && configuration_save(configuration);
}

/* An upgrade is seen through even in an administrator's maintenance mode, which then stays on. */
static bool inspect(struct configuration *configuration)
{
    bool upgrading = configuration_is_upgrading(configuration);

    if (!configuration_read_state(configuration) || !upgrade_complete_database(configuration) ||
        !maintenance_leave_own_mode(configuration))
        return false;
    if (json_flag(configuration->state, "installed", false) &&
        !json_flag(configuration->state, "needsDbUpgrade", false)) {
        json_put(configuration->status, "version",
                 json_string(configuration->job->arena,
                             json_text(configuration->state, "versionstring")));
        if (!note_install(configuration) ||
            (configuration->agenda.finish_upgrade && !upgrade_converge_apps(configuration)))
            return false;
        /* One that has only just finished has no next step yet. */
        if (!upgrading && !upgrade_prepare(configuration))
            return false;
        configuration->agenda.finish_upgrade = false;
    }
    return configuration_save(configuration) &&
           occ_status_check(configuration->state, &configuration->job->error);
}

static bool apply(struct configuration *configuration)
{
    /* A failure may leave it half done, so what was achieved no longer stands. */
    json_set(configuration->status, "achieved.configuration", NULL);
    if (!admin_apply(configuration)) {
        /* A refused login may stand for long, and must keep no app or provider in service. */
        struct error trouble = configuration->job->error;
        if (trouble.reason && apps_apply(configuration) && configuration_save(configuration))
            configuration->job->error = trouble;
        return false;
    }
    if (!apps_apply(configuration) || !settings_apply(configuration))
        return false;
    json_set(configuration->status, "achieved.configuration",
             json_at(configuration->job->object, "status.desired.configuration"));
    return true;
}

static bool retire_providers(struct configuration *configuration)
{
    json_object *listed = apps_list(configuration);
    return listed && oidc_apply(configuration, listed);
}

static bool work(struct configuration *configuration)
{
    struct agenda *agenda = &configuration->agenda;

    /* Without a lasting volume, a new pod is a new Nextcloud. */
    if (agenda->check_pod && json_flag(configuration->setup, "ephemeral", false)) {
        agenda->configure = true;
        json_put(configuration->applied, "admin", NULL);
        json_put(configuration->applied, "apps", NULL);
        json_put(configuration->applied, "oidc", NULL);
    }
    if ((agenda->check_pod || agenda->leave_maintenance_mode || agenda->finish_upgrade ||
         agenda->prepare_upgrade) &&
        !inspect(configuration))
        return false;
    /* First, so that a refused login or setting keeps no provider in service. */
    if ((agenda->retire_providers && !retire_providers(configuration)) ||
        (agenda->configure && !apply(configuration)))
        return false;
    if (agenda->check_apps || agenda->repair_apps)
        apps_check(configuration, agenda->repair_apps);
    /* In any state but the usual one, occ has a banner. Only then is another look needed. */
    if (occ_output_has_banner(configuration->occ.errors) && !inspect(configuration))
        return false;
    return configuration_save(configuration);
}

static bool maintain(struct configuration *configuration)
{
    return inspect(configuration) && maintenance_run(configuration) &&
           configuration_save(configuration) &&
           occ_status_check(configuration->state, &configuration->job->error);
}

static const char *tenant_of(struct job *job)
{
    bool spare = text_equal(object_label(job->object, LABEL_ASSIGNED), ASSIGNED_NO);
    return text_or(desired(job, "binding"), spare ? OCC_TENANT_NONE : OCC_TENANT_ANY);
}

/* Publishes how a step ended, and fails if that step did. */
static bool conclude(struct configuration *configuration, const struct rollout *rollout, bool done)
{
    struct job *job = configuration->job;
    json_object *status = configuration->status;
    json_object *newly_missing = apps_without(job->arena, json_at(status, "apps.missing"),
                                              json_at(job->object, "status.apps.missing"));
    json_object *newly_enabled = apps_without(job->arena, json_at(status, "apps.installed"),
                                              json_at(job->object, "status.apps.installed"));

    if (job->stale)
        return false;
    if (done) {
        json_set(status, "achieved.pod", json_at(rollout->pod, "metadata.uid"));
        status_set_condition(job, status, "Configured", "True", REASON_CONFIRMED,
                             "occ has confirmed the configuration");
    } else {
        status_set_trouble(job, status, "Configured", REASON_OCC_FAILED);
        job_again_after(job, RECHECK_SECONDS);
    }
    if (!status_publish(job, status))
        return false;
    if (json_count(newly_enabled) > 0)
        status_announce(job, "Normal", REASON_APPS_ENABLED,
                        text_format(job->arena, "these apps are now enabled: %s",
                                    json_join(job->arena, newly_enabled, ", ")));
    if (json_count(newly_missing) > 0)
        status_announce(job, "Warning", REASON_APPS_MISSING,
                        text_format(job->arena, "these apps are missing: %s",
                                    json_join(job->arena, newly_missing, ", ")));
    return done;
}

bool configure_job(struct job *job)
{
    struct configuration configuration = {job, .app_errors = json_build(job->arena, "{}")};
    struct rollout rollout;

    if (!observe(&configuration, FROM_CACHE, &rollout) ||
        (agenda_has_work(&configuration.agenda) &&
         !(store_reload(job) && observe(&configuration, LIVE, &rollout))))
        return false;
    if (!agenda_has_work(&configuration.agenda))
        return true;

    configuration.occ = (struct occ){job, object_address(rollout.pod), tenant_of(job)};
    configuration.status = status_draft(job);
    /* Read now, since publishing may bring back a request that this run has not answered. */
    json_object *requests = agenda_requests(job->arena, job->object);
    /* Maintenance may take hours, so the rest is published first: a tenant may be waiting. */
    if (!conclude(&configuration, &rollout, work(&configuration)) ||
        (configuration.agenda.maintain &&
         !conclude(&configuration, &rollout, maintain(&configuration))))
        return false;
    json_put(configuration.applied, "requests", requests);
    if (!configuration_save(&configuration))
        return false;

    /* The run took time, and may have found what is to be tried again. */
    job->again_after = 0;
    struct agenda ahead = decide(&configuration, true);
    if (ahead.repair_apps || ahead.finish_upgrade || ahead.maintain)
        job_again_after(job, 0);
    return true;
}
