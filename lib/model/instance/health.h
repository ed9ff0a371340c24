/* How an instance or a claim is doing, as pure functions of what was observed. */
#pragma once

#include "lib/kube/object.h"
#include "lib/model/api/phase.h"

struct verdict {
    enum phase phase;
    enum reason reason;
    const char *message;
};

struct rollout {
    bool complete;       /* all pods are of the desired release, and ready */
    json_object *pod;    /* a ready one, and the one that occ checked if that still is */
    bool pod_checked;    /* by the configure job */
    bool broken;         /* a pod has trouble that waiting is unlikely to end */
    bool lacks_image;    /* that trouble is that Nextcloud's image cannot be had */
    const char *trouble; /* why a pod is not running, or NULL */
};

/* `release` is the desired digest, and `pods` all that carry the instance's label. */
struct rollout rollout_observe(struct arena *arena, json_object *instance, const char *release,
                               json_object *deployment, json_object *pods);

/* `desired` is status.desired as it is about to be published. */
struct verdict instance_verdict(json_object *instance, json_object *desired,
                                const struct rollout *rollout);

/* For a claim whose spec the instance already carries. */
struct verdict claim_verdict(json_object *claim, json_object *instance);

/* Whether occ has confirmed the claim's spec and binding, and the instance is not Ready yet. */
bool claim_is_all_but_ready(json_object *claim, json_object *instance);
