/* What the configure job has to do for an instance whose pods are up, and when it has more. */
#pragma once

#include "lib/model/instance/occ_steps/occ_wanted.h"

struct configure_facts {
    json_object *instance;
    struct occ_wanted wanted;
    struct occ_done done;
    struct step_backup step;
    struct restore restore;
    json_object *finished_commands; /* their uids, while a step is due */
    bool pod_checked;
    time_t now;
    time_t started; /* when the operator did */
    long interval;  /* over which the instances spread their background work */
};

struct configure_plan {
    bool check_pod;
    bool leave_maintenance_mode; /* a run that may have switched it on was cut off */
    bool finish_upgrade; /* the release has a version that the apps have not caught up with */
    bool prepare_upgrade;
    bool end_pause;
    bool retire_providers; /* that have left the spec */
    bool configure;
    bool catch_up; /* with the steps that Ready does not wait for */
    bool connect_office;
    bool repair_apps;
    bool check_apps;
    bool maintain;
    bool note_requests; /* one was made or taken back, whether or not anything follows from it */
    time_t next;        /* 0 if nothing is ahead */
};

struct configure_plan configure_plan_decide(const struct configure_facts *facts);
bool configure_plan_has_work(const struct configure_plan *plan);

/* Whether there is something to repair, by status.apps and the condition OidcConfigured. */
bool configure_plan_apps_are_amiss(json_object *apps, json_object *oidc_configured);

/* `done.requests` once a run has answered them. An acceptance that is not spent stays new. */
json_object *configure_plan_requests(struct arena *arena, json_object *instance,
                                     const struct occ_done *done);
