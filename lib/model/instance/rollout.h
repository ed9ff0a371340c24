/* How far an instance's pods have come with its release. */
#pragma once

#include "lib/kube/object.h"

struct rollout {
    bool complete;    /* all pods are of the desired release, and ready */
    json_object *pod; /* a ready one, and the one that occ checked if that still is */
    bool pod_checked; /* by the configure job */
    bool broken;      /* a pod has trouble that waiting is unlikely to end */
    json_object
        *cannot_start; /* a pod of Nextcloud's that is broken, or whose container cannot be made */
    bool lacks_image;  /* that trouble is that Nextcloud's image cannot be had */
    bool awaits_registry; /* it is a failed pull, and no registry has said that the image is absent
                           */
    const char *trouble;  /* why a pod is not running, or NULL */
};

/* `release` is the desired digest, and `pods` all that carry the instance's label. */
struct rollout rollout_observe(struct arena *arena, json_object *instance, const char *release,
                               json_object *deployment, json_object *pods);

/* From what a controller says when admission or a quota has refused its pod. */
const char *rollout_describe_refusal(struct arena *arena, const char *whose, const char *message);
