/* When things happen: the maintenance window, periodic ticks, and people's requests. */
#pragma once

#include "lib/kube/object.h"

#define WINDOW_SECONDS (4L * 3600)

struct window {
    bool exists, is_open;
    time_t opened, next; /* when it last opened, and when it will again */
};

/* `start` is a UTC hour or "HH:MM", or NULL for no window. */
struct window window_at(const char *start, time_t now);

/* Each `seed` has a moment of its own in every interval: the latest that is not after `now`. */
time_t tick_latest(const char *seed, long interval, time_t now);

/* How far into the interval that moment lies. */
long tick_offset(const char *seed, long interval);

/*
 * A request is an annotation whose value a person changes, on an instance or on its claim.
 * `name` is one of the REQUEST_ names. The result is to be stored, and compared with a later one.
 */
json_object *request_read(struct arena *arena, json_object *instance, const char *name);
bool request_is_new(json_object *now, json_object *seen);

/* Copies the claim's under keys of their own, so that an administrator can make requests too. */
void requests_pass_down(json_object *claim, json_object *instance);
