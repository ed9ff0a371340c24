/* Erasing what an instance has in buckets: the prefix with its files, and its repository. */
#pragma once

#include "lib/model/instance/parts/errand.h"
#include "lib/model/instance/pods/pod_owner.h"

struct erasure_wishes {
    const char *prefix;   /* NULL if the objects stay */
    json_object *backups; /* status.desiredBackups, or NULL if they stay */
};

/* For an instance whose data is being erased. It names only what its status says is its own. */
struct erasure_wishes erasure_decide(json_object *instance, json_object *effective);

struct erasure_facts {
    json_object *host;      /* the instance, or a placeholder in another namespace */
    json_object *values;    /* the chart's, or NULL if the Job cannot go by them */
    json_object *effective; /* these two then say where it runs, and as whom */
    struct pod_owner assigned;
    const char *rclone_image;
};

/* Its Secret's keys are those of the S3 Secret's copy and `prefix`, or those in conf/erase.sh. */
json_object *erasure_job(struct arena *arena, const struct erasure_facts *facts);
