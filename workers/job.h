/*
 * One run of one job, and the loop that all workers share.
 *
 * A job is plain blocking code. It returns true when done. If it returns false, `error` decides
 * what follows: a refusal waits for a change, a lost race runs again at once, and anything else is
 * retried with back-off. Functions that take a job fill its error, and allocate from its arena.
 */
#pragma once

#include "ipc/messages.h"
#include "lib/kube/kube.h"

struct job {
    struct arena *arena;
    enum job_kind kind;
    json_object *object; /* its subject, compact; from the cache unless reloaded or written since */
    json_object *config;
    struct kube *kube;
    unsigned failures; /* of its runs just before this one */
    double started_at; /* on the steady clock */
    /* Whatever its last run has left here. It is 0 after a restart, and if no run was planned. */
    long memo;

    json_object *secrets;      /* for redact.h */
    const char *newer_version; /* that its status write made, if `object` is kept at an older one */
    struct error error;
    bool stale;
    double again_after;
};

typedef bool job_function(struct job *job);

/* A worker's main(). `functions` is indexed by the kind of job. */
int job_main(int count, char **arguments, job_function *const functions[JOB_KIND_COUNT]);

/* Asks for another run after at most this long, even if nothing changes. */
void job_again_after(struct job *job, double seconds);

/* How long it may still wait for something, and have time left to report that it gave up. */
double job_seconds_left(const struct job *job);

/* Gives the job this long on top of a whole new deadline, before the supervisor kills it. */
void job_extend_deadline(struct job *job, double seconds);

/* Says that it has spent this long computing, which is not to make it count as waiting. */
void job_was_busy(struct job *job, double seconds);

/* Returns false: what the job saw was out of date. */
bool job_lost_race(struct job *job);

/* Whether its error belongs in a status: a refusal does, and so does a failure that persists. */
bool job_error_is_reportable(const struct job *job);

/* Sends a LOOKUP to the supervisor and returns what it FOUND. */
json_object *job_look_up(struct job *job, json_object *lookup);
