/* A Job that runs one script beside an instance, and answers how many things it has found. */
#pragma once

#include "lib/base/json.h"

struct errand {
    json_object *instance;
    const char *part;    /* the name of the Job, and of the Secret whose keys are its variables */
    json_object *values; /* the chart's, for the image and the nodes; or NULL */
    json_object *runner; /* {command}, and {image, pullPolicy, resources} if not Nextcloud's */
    int deadline;        /* in seconds */
};

json_object *errand_job(struct arena *arena, const struct errand *errand);

struct errand_finding {
    enum { FOUND_NOTHING_YET, FOUND_EMPTY, FOUND_USED, FOUND_UNREACHABLE } what;
    const char *cause; /* with FOUND_UNREACHABLE, which stands for any failure of the script */
};

/* `pods` include the Job's. Its last words are {"found": N}, {"error": TEXT} or plain text. */
struct errand_finding errand_finding(struct arena *arena, json_object *job, json_object *pods);
