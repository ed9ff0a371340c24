/* Locking an external database, and running the Job that looks into it. */
#include "workers/pool/instance/external_database.h"

#include <math.h>

#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/database_identity.h"
#include "lib/model/instance/parts/database_check.h"
#include "workers/pool/lock.h"
#include "workers/record_store.h"

#define SHORTEST_PAUSE 10.0
#define LONGEST_PAUSE 600.0

/* NULL unless the database is external. */
static const char *identity_of(struct instance_run *run)
{
    return database_identity(run->arena, json_at(run->secrets.credentials, "database"),
                             object_namespace(run->instance));
}

bool external_database_lock(struct instance_run *run)
{
    struct job *job = run->job;
    const char *database = identity_of(run);
    bool held = !database;

    if (database && !lock_take(job, LOCK_DATABASE, database,
                               object_uid(run->record.object) ? FROM_CACHE : LIVE, &held))
        return false;
    if (held)
        return lock_free(job, LOCK_DATABASE, database);
    struct address lock = lock_address(job, LOCK_DATABASE, database);
    instance_run_depend_on(run, "locks", lock);
    /* When locks are lost a newcomer may win this one, and its own look will then stop it. */
    if (run->installed && instance_run_deployment(run))
        return true;
    /* The refusal names the lock and not its holder, since tenants read it. */
    return refuse(&job->error, REASON_DATABASE_TAKEN,
                  "spec.database.credentialsSecret: the database %s belongs to another instance, "
                  "which the ConfigMap %s/%s names; use another",
                  database, lock.namespace, lock.name);
}

bool external_database_needs_check(struct instance_run *run)
{
    const char *database = identity_of(run);

    return database && !run->installed && json_integer(run->effective, "replicas", 1) > 0 &&
           !text_equal(run->record.empty_database, database);
}

static bool read_check(struct instance_run *run, json_object **check_r)
{
    struct address address = part_address(run->arena, run->instance, PART_DATABASE_CHECK);

    return store_read(run->job, KIND_JOB, address, LIVE, check_r) &&
           store_check_owner(run->job, KIND_JOB, *check_r, object_name(run->instance));
}

/* The Secret goes last, so that it shows whether there is anything to remove. */
static bool remove_check(struct instance_run *run)
{
    json_object *check,
        *login = store_cached(run->job, KIND_SECRET,
                              part_address(run->arena, run->instance, PART_DATABASE_CHECK));

    return !login || (read_check(run, &check) && store_delete(run->job, KIND_JOB, check) &&
                      store_delete(run->job, KIND_SECRET, login));
}

static json_object *wanted_check(struct instance_run *run)
{
    struct arena *arena = run->arena;
    json_object *check =
        database_check_job(arena, run->instance, json_text(run->effective, "database.type"),
                           run->release.content.values);
    json_object *inputs =
        json_build(arena, "[%p, %p, %p]", check, json_at(run->secrets.credentials, "database"),
                   request_read(arena, run->instance, REQUEST_RECONCILE));

    object_set_annotation(check, ANNOTATION_DIGEST, instance_run_digest_secrets(run, inputs));
    return check;
}

/* The longer the instance has waited, the less often it looks again. */
static double seconds_until_retry(struct instance_run *run, json_object *check)
{
    double waited = difftime(object_created(check), object_created(run->instance));

    return fmin(fmax(waited, SHORTEST_PAUSE), LONGEST_PAUSE) -
           difftime(time(NULL), object_created(check));
}

/* An earlier Job goes before its Secret changes, so that no answer is about another database. */
static bool start_check(struct instance_run *run, json_object *earlier, json_object *wanted)
{
    struct job *job = run->job;
    json_object *login = part_new_secret(run->arena, run->instance, PART_DATABASE_CHECK,
                                         json_at(run->secrets.credentials, "database"));

    return store_delete(job, KIND_JOB, earlier) && store_ensure_live(job, KIND_SECRET, login) &&
           store_create(job, KIND_JOB, wanted, &earlier) && (earlier || job_lost_race(job));
}

/* What the last look found stands until the next has ended. */
static bool await_check(struct instance_run *run)
{
    static const enum reason reasons[] = {REASON_DATABASE_NOT_EMPTY, REASON_DATABASE_UNREACHABLE};
    json_object *ready = object_condition(run->instance, "Ready");

    job_again_after(run->job, SHORTEST_PAUSE); /* a Job that gets no pod wakes nobody */
    array_each (reason, reasons)
        if (condition_has_reason(ready, *reason))
            return refuse(&run->job->error, *reason, "%s", json_text(ready, "message"));
    return true;
}

static bool note_empty(struct instance_run *run)
{
    run->record.empty_database = identity_of(run);
    return record_store_save(run->job, &run->record);
}

static bool run_check(struct instance_run *run)
{
    struct job *job = run->job;
    json_object *wanted = wanted_check(run), *check;
    const char *address = json_text(run->secrets.credentials, "database.address"), *cause = NULL;
    const char *name = json_text(run->secrets.credentials, "database.name");

    if (!read_check(run, &check))
        return false;
    if (!text_equal(object_annotation(check, ANNOTATION_DIGEST),
                    object_annotation(wanted, ANNOTATION_DIGEST)))
        return start_check(run, check, wanted) && await_check(run);

    enum database_finding finding =
        database_check_finding(run->arena, check, instance_run_pods(run), &cause);
    if (finding == DATABASE_PENDING)
        return await_check(run);
    if (finding == DATABASE_EMPTY)
        return note_empty(run);
    double pause = seconds_until_retry(run, check);
    if (pause <= 0 && !start_check(run, check, wanted))
        return false;
    job_again_after(job, pause > 0 ? pause : SHORTEST_PAUSE);
    if (finding == DATABASE_NOT_EMPTY)
        return refuse(&job->error, REASON_DATABASE_NOT_EMPTY,
                      "spec.database.credentialsSecret: the database %s at %s already holds a "
                      "Nextcloud, whose accounts a new one would open; name an empty database, or "
                      "drop its tables if nobody needs them",
                      name, address);
    return refuse(&job->error, REASON_DATABASE_UNREACHABLE,
                  "spec.database.credentialsSecret: cannot see whether the database %s at %s is "
                  "empty; correct the Secret or start the server (%s)",
                  name, address, cause);
}

bool external_database_check(struct instance_run *run)
{
    return run->awaits_database_check ? run_check(run) : remove_check(run);
}
