/*
 * A suspension by the host, as for an unpaid bill. It is no change to the spec or to the release:
 * the release job stops the pods where they are, and applies nothing until it ends. So it needs no
 * valid spec, no restart slot and no Helm, and whatever a tenant writes starts no pod.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/record.h"

/* The host's words, which may be empty; NULL unless the instance is suspended in this way. */
const char *suspension_reason(json_object *instance);

/* Whether the release job has stopped the pods, and nothing has asked for new ones since. */
bool suspension_is_carried_out(json_object *instance, json_object *deployment);

/* Whether an upgrade's step has begun. Users are paused, so Helm and occ may finish it first. */
bool suspension_awaits_step(const struct record *record);

/*
 * `wait` says what keeps the pods from stopping, as in "waits for ...", or is NULL. `otherwise` is
 * the verdict that takes no account of a suspension.
 */
struct verdict suspension_verdict(struct arena *arena, json_object *instance,
                                  json_object *deployment, const char *wait,
                                  struct verdict otherwise);

/* For a claim whose spec is refused, which must not hide that its instance is suspended. */
struct verdict suspension_verdict_of_refused(struct arena *arena, json_object *claim,
                                             json_object *instance, struct verdict refusal);

/* Whether the status of an instance or a claim has such a verdict. */
bool suspension_is_shown(json_object *object);
