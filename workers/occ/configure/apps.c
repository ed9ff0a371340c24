/* Apps: making them as declared, and checking that they are. Only app:list is believed. */
#include "lib/model/instance/occ_steps/apps.h"

#include "lib/base/backoff.h"
#include "lib/base/json_tree.h"
#include "lib/base/log.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "workers/occ/configure/configure.h"
#include "workers/status.h"

#define FIRST_RETRY 5.0
#define LONGEST_RETRY 3600.0

enum { DOWNLOAD_SECONDS = 300 };

json_object *apps_list(struct configuration *configuration)
{
    struct occ *occ = &configuration->occ;

    if (!occ_run_keeping_limits(occ, TEXTS("app:list", "--output=json")))
        return NULL;
    json_object *listed =
        occ->exit_code == 0 ? occ_output_json(occ->job->arena, occ->output) : NULL;
    if (apps_list_is_sound(listed))
        return listed;
    occ_complain(occ, NO_REASON, "cannot list the apps");
    return NULL;
}

json_object *apps_wanted(struct configuration *configuration)
{
    return apps_with_oidc(configuration->job->arena, json_at(configuration->setup, "apps.declared"),
                          json_at(configuration->setup, "oidc"));
}

static void set_health(struct configuration *configuration, json_object *listed,
                       json_object *missing)
{
    struct job *job = configuration->job;
    struct arena *arena = job->arena;
    json_object *wanted = apps_wanted(configuration);

    /* After an upgrade, the condition is the upgrade's for as long as any app is left behind. */
    if (configuration_is_upgrading(configuration))
        return;
    json_each (accepted, json_at(configuration->applied, "accepted")) {
        const char *id = json_text(accepted, "");
        if (json_flag(json_member(wanted, id), "", false) && !apps_is_enabled(listed, id))
            return;
    }
    json_put(configuration->applied, "accepted", NULL);
    if (!json_at(configuration->setup, "apps"))
        status_remove_condition(configuration->status, "AppsHealthy");
    else if (json_count(missing) == 0)
        status_set_condition(job, configuration->status, "AppsHealthy", "True",
                             REASON_ALL_APPS_HEALTHY, "no declared app is missing");
    else
        status_set_condition(
            job, configuration->status, "AppsHealthy", "False", REASON_APPS_MISSING,
            text_format(arena, "these apps are missing: %s; see status.apps.errors",
                        json_join(arena, missing, ", ")));
}

void apps_report(struct configuration *configuration, json_object *listed)
{
    struct arena *arena = configuration->job->arena;
    json_object *apps = json_at(configuration->setup, "apps");
    json_object *report = apps_compare(arena, json_at(apps, "declared"), listed);
    json_object *errors =
        json_merge(arena, json_at(configuration->status, "apps.errors"), configuration->app_errors);

    json_each_member (error, errors)
        if (json_find(json_at(report, "missing"), "", error.key) ||
            json_find(json_at(report, "disabled"), "", error.key))
            json_set(report, text_format(arena, "errors.%s", error.key), error.value);
    json_put(report, "desired", json_at(apps, "count"));
    json_put(report, "lastCheckedAt", json_string(arena, timestamp_format(arena, time(NULL))));
    json_put(configuration->status, "apps", apps ? report : NULL);
    set_health(configuration, listed, json_at(report, "missing"));
    upgrade_note_apps(configuration, listed);
    configuration->agenda.check_apps = false;
}

/* Whatever goes wrong, even a time-out, is this app's error and nobody else's. */
static void switch_app(struct configuration *configuration, const char *id, bool enable)
{
    struct job *job = configuration->job;
    struct occ slow = configuration->occ;

    slow.seconds = DOWNLOAD_SECONDS;
    /* Not app:install, which fails on an app that is present, and leaves it disabled. */
    bool ran =
        occ_run_keeping_limits(&slow, TEXTS(enable ? "app:enable" : "app:disable", "--", id));
    json_put(configuration->app_errors, id,
             json_string(job->arena, ran ? occ_words(&slow) : job->error.text));
}

json_object *apps_enforce(struct configuration *configuration)
{
    json_object *listed = apps_list(configuration);
    bool switched = false;

    json_each_member (app, listed ? apps_wanted(configuration) : NULL) {
        bool wanted = json_flag(app.value, "", true);
        if (apps_is_enabled(listed, app.key) != wanted) {
            switch_app(configuration, app.key, wanted);
            switched = true;
        }
    }
    if (switched)
        listed = apps_list(configuration);
    return listed && oidc_apply(configuration, listed) ? listed : NULL;
}

bool apps_apply(struct configuration *configuration)
{
    struct arena *arena = configuration->job->arena;
    json_object *inputs =
        json_pick(arena, configuration->setup, TEXTS("apps", "oidc", "reconcile"));
    const char *digest = json_digest(arena, inputs);

    if (!json_at(inputs, "apps") && !json_at(inputs, "oidc")) {
        json_put(configuration->applied, "apps", NULL);
        apps_report(configuration, NULL);
        return oidc_apply(configuration, NULL);
    }
    /* Once for each change of the apps; a new host, say, does not try a failed one again. */
    if (text_equal(digest, json_text(configuration->applied, "apps")))
        return true;
    json_object *listed = apps_enforce(configuration);
    if (!listed)
        return false;
    apps_report(configuration, listed);
    json_put(configuration->applied, "apps", json_string(arena, digest));
    if (!configuration_is_upgrading(configuration))
        json_put(configuration->applied, "retry", NULL);
    return true;
}

void apps_retry_later(struct configuration *configuration)
{
    long attempts = json_integer(configuration->applied, "retry.attempts", 0) + 1;
    double delay = backoff_delay((unsigned)attempts, FIRST_RETRY, LONGEST_RETRY);

    json_put(configuration->applied, "retry",
             json_build(configuration->job->arena, "{attempts: %ld, at: %ld}", attempts,
                        (long)time(NULL) + (long)delay));
}

void apps_check(struct configuration *configuration, bool repair)
{
    json_object *listed = repair ? apps_enforce(configuration) : apps_list(configuration);
    json_object *status = configuration->status;

    if (repair)
        apps_retry_later(configuration);
    if (!listed) {
        log_warning("the apps check failed, and changes nothing: %s",
                    configuration->job->error.text);
        return;
    }
    apps_report(configuration, listed);
    bool all_well = json_count(json_at(status, "apps.missing")) +
                            json_count(json_at(status, "apps.disabled")) ==
                        0 &&
                    !text_equal(json_text(status, "conditions.OidcConfigured.status"), "False");
    if (all_well && !configuration_is_upgrading(configuration))
        json_put(configuration->applied, "retry", NULL);
}
