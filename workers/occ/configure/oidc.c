/* The OpenID Connect provider: setting the one that the spec names, and retiring our others. */
#include "lib/model/instance/occ_steps/oidc.h"

#include "lib/base/embed.h"
#include "lib/base/json_tree.h"
#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "workers/occ/configure/configure.h"
#include "workers/status.h"

EMBED_FILE(providers_code, "workers/occ/configure/providers.php");

/* Returns the providers as they are afterwards. An empty order changes nothing. */
static json_object *carry_out(struct occ *occ, json_object *order)
{
    if (!occ_run_php(occ, providers_code, order))
        return NULL;
    json_object *found = json_at(occ_output_json(occ->job->arena, occ->output), "providers");
    if (occ->exit_code == 0 && found)
        return found;
    occ_complain(occ, NO_REASON, "cannot read or change the providers of " APP_OIDC);
    return NULL;
}

static bool follow_plan(struct configuration *configuration, const struct oidc_plan *plan)
{
    struct job *job = configuration->job;
    json_object *order = json_build(job->arena, "{retire: [], keep: %p, name: %s}",
                                    plan->moves ? json_at(plan->keep, "id") : NULL,
                                    json_text(configuration->setup, "oidc.providerName"));

    json_each (row, plan->retire)
        json_append(json_at(order, "retire"), json_at(row, "id"));
    if ((plan->moves || json_count(plan->retire) > 0) && !carry_out(&configuration->occ, order))
        return false;
    json_each (row, plan->retire)
        status_announce(job, "Normal", REASON_PROVIDER_RETIRED,
                        text_format(job->arena,
                                    "the provider %s logs nobody in any more; its accounts are "
                                    "kept, and work again if spec.oidc names it",
                                    json_text(row, "providerName")));
    return true;
}

/* Leaves at most one row of ours. `refusal` is filled if that cannot have the spec's name. */
static bool arrange_rows(struct configuration *configuration, struct error *refusal)
{
    struct arena *arena = configuration->job->arena;
    json_object *oidc = json_at(configuration->setup, "oidc"), *applied = configuration->applied;
    json_object *found = carry_out(&configuration->occ, json_build(arena, "{}"));
    const char *name = json_text(oidc, "providerName");
    struct oidc_plan plan;

    if (!found)
        return false;
    if (!oidc_decide(arena, oidc, applied, found, &plan, refusal))
        name = json_flag(plan.keep, "retired", true) ? NULL : json_text(plan.keep, "providerName");

    /* Written down first, so that a run which is cut off leaves no row that we have forgotten. */
    if (!json_at(applied, "providers"))
        json_put(applied, "providers", json_build(arena, "[]"));
    if (name && !json_find(json_at(applied, "providers"), "", name))
        json_append(json_at(applied, "providers"), json_string(arena, name));
    if (plan.moves || !plan.keep || refusal->reason)
        json_put(applied, "oidc", NULL);
    if (!configuration_save(configuration) || !follow_plan(configuration, &plan))
        return false;
    json_put(applied, "providers", name ? json_build(arena, "[%s]", name) : NULL);
    json_put(applied, "keptProvider", json_string(arena, refusal->reason ? name : NULL));
    return configuration_save(configuration);
}

static bool is_set(const struct configuration *configuration)
{
    return text_equal(json_digest(configuration->job->arena, json_at(configuration->setup, "oidc")),
                      json_text(configuration->applied, "oidc"));
}

static bool set_provider(struct configuration *configuration, json_object *listed)
{
    struct job *job = configuration->job;
    struct arena *arena = job->arena;
    struct occ *occ = &configuration->occ;
    json_object *oidc = json_at(configuration->setup, "oidc");
    const char *secret;

    if (!apps_is_enabled(listed, APP_OIDC))
        return fail(&job->error, "the app " APP_OIDC " cannot be enabled: %s",
                    text_or(json_text(configuration->app_errors, APP_OIDC), "occ gave no reason"));
    if (is_set(configuration))
        return true;
    return configuration_secret_value(configuration, "oidc.clientSecret", &secret) &&
           occ_run_with_password(
               occ, secret,
               TEXTS("user_oidc:provider",
                     text_format(arena, "--clientid=%s", json_text(oidc, "clientId")),
                     text_format(arena, "--discoveryuri=%s", json_text(oidc, "discoveryUri")),
                     "--clientsecret-env=OC_PASS", "--", json_text(oidc, "providerName"))) &&
           (occ->exit_code == 0 || occ_complain(occ, NO_REASON, "cannot set the provider"));
}

bool oidc_apply(struct configuration *configuration, json_object *listed)
{
    struct job *job = configuration->job;
    json_object *oidc = json_at(configuration->setup, "oidc"), *status = configuration->status;
    bool enabled = json_flag(oidc, "enabled", false);
    struct error refusal = {0};

    if ((oidc_has_leftovers(oidc, configuration->applied) ||
         (enabled && apps_is_enabled(listed, APP_OIDC) && !is_set(configuration))) &&
        !arrange_rows(configuration, &refusal))
        return false;
    bool set = enabled && !refusal.reason && set_provider(configuration, listed);
    json_put(configuration->applied, "oidc",
             json_string(job->arena, set ? json_digest(job->arena, oidc) : NULL));
    if (!enabled)
        status_remove_condition(status, "OidcConfigured");
    else if (set)
        status_set_condition(job, status, "OidcConfigured", "True", REASON_PROVIDER_SET,
                             "the provider is as spec.oidc says");
    else
        status_set_condition(job, status, "OidcConfigured", "False",
                             reason_or(refusal.reason, REASON_PROVIDER_NOT_SET),
                             refusal.reason ? refusal.text : job->error.text);
    return true;
}
