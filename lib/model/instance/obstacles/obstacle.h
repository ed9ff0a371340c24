/*
 * What keeps a pod of an instance from running.
 *
 * Its message goes into a status that the tenant reads. So it holds nothing that changes while the
 * cause stays, such as a count, a delay or a generated name, and nothing about other tenants.
 */
#pragma once

#include "lib/kube/object.h"

struct obstacle {
    enum reason reason;  /* NO_REASON if there is none */
    const char *message; /* the object, the cause and the cure */
    bool is_lasting;     /* waiting is unlikely to end it */
};

static inline struct obstacle obstacle_or(struct obstacle obstacle, struct obstacle fallback)
{
    return obstacle.reason ? obstacle : fallback;
}

/* Whether an obstacle can have this reason. */
bool obstacle_is_reason(enum reason reason);

/* Another program's message as one short line, without the IDs that differ at each try. */
const char *obstacle_quote(struct arena *arena, const char *message);

/* When an event with one of these reasons last occurred, or 0. */
time_t obstacle_last_seen(json_object *events, const char *const *reasons);

/* Of one object's events with these reasons, the message that appeared last and still repeats. */
const char *obstacle_latest_event(json_object *events, const char *const *reasons);

/* From what a controller says when admission or a quota has refused the pod `whose`. */
struct obstacle obstacle_of_refusal(struct arena *arena, const char *whose, const char *message);

/* What a quota objects to and the cure, if that is what the API server's `message` is about. */
const char *obstacle_explain_quota(struct arena *arena, const char *message);
