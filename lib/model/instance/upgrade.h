/*
 * Whether an instance takes its next step to a newer version now. A step has four parts: the
 * configure job notes how things stand and checks the apps, the backup job takes a backup and
 * pauses users, the instance job changes the release, and the configure job finishes what the image
 * left undone, brings the apps along and ends the pause.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/upgrade_state.h"

struct upgrade_facts {
    json_object *effective, *version_map;
    const struct pin *pin;
    const struct occ_done *done;
    struct step_backup step;
    bool is_being_restored, is_suspended;
    json_object *request; /* REQUEST_MAINTENANCE */
    bool has_own_version; /* its own spec names one, and not only its profile */
    bool map_is_lost;     /* so the built-in one says nothing about what the host wants */
    time_t now;
};

struct upgrade {
    enum upgrade_state state;
    struct pin pin;         /* as it is to be recorded while no step is taken */
    const char *goal;       /* the newer version that it is to reach, or NULL */
    const struct pin *next; /* the pin after the step that is due, or NULL */
    bool may_step;          /* the release may change to `next`, once that has its backup */
    bool keeps_step;        /* what the record has of that backup is for this step */
    bool is_hindered;       /* by a hold, the apps or a backup that failed */
    time_t reconsider_at;   /* 0 if no waiting is for a time */

    bool available; /* with the next two, for UpdateAvailable */
    enum reason reason;
    const char *message;
};

/* Any failure is a refusal. */
bool upgrade_decide(struct arena *arena, const struct upgrade_facts *facts,
                    struct upgrade *upgrade_r, struct error *error);

/* Whether its last step is unfinished and not stuck, or one that was asked for follows at once. */
bool upgrade_is_in_flight(const struct upgrade *upgrade);

/* For the pass that changes the release: the next pin is the present one from here on. */
void upgrade_take_step(struct upgrade *upgrade);

/* Upgrading, in place of a verdict that says less. `held_back` is the release that is due. */
struct verdict upgrade_verdict(struct arena *arena, const struct upgrade *upgrade,
                               struct verdict health, bool held_back);
