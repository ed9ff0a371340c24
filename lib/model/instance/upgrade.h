/*
 * Whether an instance takes its next step to a newer version now. A step has three parts: the
 * configure job notes how things stand before it, the instance job changes the release, and the
 * configure job finishes what the image left undone and brings the apps along.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/upgrade_state.h"

struct upgrade_facts {
    json_object *effective, *version_map;
    const struct pin *pin;
    const struct occ_done *done;
    json_object *request; /* REQUEST_MAINTENANCE */
    bool has_own_version; /* its own spec names one, and not only its profile */
    bool map_is_lost;     /* so the built-in one says nothing about what the host wants */
    time_t now;
};

struct upgrade {
    enum upgrade_state state;
    struct pin pin;         /* as it is to be recorded while no step is taken */
    const struct pin *next; /* the pin after the step that is due, or NULL */
    bool may_step;          /* the release may change to `next` */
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
