/*
 * Whether an instance takes its next step to a newer version now. A step has three parts: the
 * configure job notes how things stand before it, the instance job changes the release, and the
 * configure job finishes what the image left undone and brings the apps along.
 */
#pragma once

#include "lib/kube/object.h"

struct upgrade_facts {
    json_object *effective, *pin, *applied, *version_map;
    json_object *request; /* REQUEST_MAINTENANCE */
    bool map_is_lost;     /* so the built-in one says nothing about what the host wants */
    time_t now;
};

struct upgrade {
    json_object *pin;     /* as it is to be recorded while no step is taken */
    json_object *next;    /* the pin after the step that is due, or NULL */
    bool prepared;        /* the release may change to `next` */
    bool in_flight;       /* the last step is not finished, or the next follows at once */
    time_t reconsider_at; /* 0 if no waiting is for a time */

    enum reason reason; /* for UpdateAvailable */
    const char *message;
    bool available;
};

/* Any failure is a refusal. */
bool upgrade_decide(struct arena *arena, const struct upgrade_facts *facts,
                    struct upgrade *upgrade_r, struct error *error);
