/* An external database: its lock, and the look into it that comes before the first install. */
#include <math.h>
#include <string.h>

#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/database_check.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "workers/pool/instance/instance.h"
#include "workers/pool/lock.h"

#define SHORTEST_PAUSE 10.0
#define LONGEST_PAUSE 600.0

static const char *without_suffix(struct arena *arena, const char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    return length > cut && text_equal(text + length - cut, suffix)
               ? text_copy(arena, text, length - cut)
               : text;
}

/* One spelling for the several names that a Service has. NULL unless the database is external. */
static const char *database_identity(struct pass *pass)
{
    static const char *const suffixes[] = {".", ".cluster.local", ".svc"};
    json_object *database = json_at(pass->credentials, "database");
    const char *host = json_text(database, "serverHost");

    if (!host)
        return NULL;
    array_each (suffix, suffixes)
        host = without_suffix(pass->arena, host, *suffix);
    if (!strpbrk(host, ".:"))
        host = text_format(pass->arena, "%s.%s", host, object_namespace(pass->instance));
    return text_format(pass->arena, "%s:%s/%s", host, json_text(database, "serverPort"),
                       json_text(database, "name"));
}

bool database_lock(struct pass *pass)
{
    struct job *job = pass->job;
    const char *database = database_identity(pass);
    bool held = !database;

    if (database &&
        !lock_take(job, LOCK_DATABASE, database, pass->record ? FROM_CACHE : LIVE, &held))
        return false;
    if (held)
        return lock_free(job, LOCK_DATABASE, database);
    struct address lock = lock_address(job, LOCK_DATABASE, database);
    pass_depend_on(pass, "locks", lock);
    /* When locks are lost a newcomer may win this one, and its own look will then stop it. */
    if (pass->installed && store_cached(job, KIND_DEPLOYMENT, object_address(pass->instance)))
        return true;
    /* The refusal names the lock and not its holder, since tenants read it. */
    return refuse(&job->error, REASON_DATABASE_TAKEN,
                  "spec.database.credentialsSecret: the database %s belongs to another instance, "
                  "which the ConfigMap %s/%s names; use another",
                  database, lock.namespace, lock.name);
}

bool database_needs_check(struct pass *pass)
{
    const char *database = database_identity(pass);
    json_object *found_empty = record_get(pass->arena, pass->record, "emptyDatabase");

    return database && !pass->installed && json_integer(pass->effective, "replicas", 1) > 0 &&
           !text_equal(json_text(found_empty, "place"), database);
}

static bool read_check(struct pass *pass, json_object **check_r)
{
    struct address address = part_address(pass->arena, pass->instance, PART_DATABASE_CHECK);

    return store_read(pass->job, KIND_JOB, address, LIVE, check_r) &&
           store_check_owner(pass->job, KIND_JOB, *check_r, object_name(pass->instance));
}

/* The Secret goes last, so that it shows whether there is anything to remove. */
static bool remove_check(struct pass *pass)
{
    json_object *check,
        *login = store_cached(pass->job, KIND_SECRET,
                              part_address(pass->arena, pass->instance, PART_DATABASE_CHECK));

    return !login || (read_check(pass, &check) && store_delete(pass->job, KIND_JOB, check) &&
                      store_delete(pass->job, KIND_SECRET, login));
}

static json_object *wanted_check(struct pass *pass)
{
    struct arena *arena = pass->arena;
    json_object *check = database_check_job(
        arena, pass->instance, json_text(pass->effective, "database.type"), pass->unchecked_values);
    json_object *inputs =
        json_build(arena, "[%p, %p, %p]", check, json_at(pass->credentials, "database"),
                   request_read(arena, pass->instance, REQUEST_RECONCILE));

    object_set_annotation(check, ANNOTATION_DIGEST, secrets_digest(pass, inputs));
    return check;
}

/* The longer the instance has waited, the less often it looks again. */
static double seconds_until_retry(struct pass *pass, json_object *check)
{
    double waited = difftime(object_created(check), object_created(pass->instance));

    return fmin(fmax(waited, SHORTEST_PAUSE), LONGEST_PAUSE) -
           difftime(time(NULL), object_created(check));
}

/* An earlier Job goes before its Secret changes, so that no answer is about another database. */
static bool start_check(struct pass *pass, json_object *earlier, json_object *wanted)
{
    struct job *job = pass->job;
    json_object *login = part_secret(pass->arena, pass->instance, PART_DATABASE_CHECK,
                                     json_at(pass->credentials, "database"));

    return store_delete(job, KIND_JOB, earlier) && store_ensure_live(job, KIND_SECRET, login) &&
           store_create(job, KIND_JOB, wanted, &earlier) && (earlier || job_lost_race(job));
}

/* What the last look found stands until the next has ended. */
static bool await_check(struct pass *pass)
{
    static const enum reason reasons[] = {REASON_DATABASE_NOT_EMPTY, REASON_DATABASE_UNREACHABLE};
    json_object *ready = object_condition(pass->instance, "Ready");

    job_again_after(pass->job, SHORTEST_PAUSE); /* a Job that gets no pod wakes nobody */
    array_each (reason, reasons)
        if (condition_has_reason(ready, *reason))
            return refuse(&pass->job->error, *reason, "%s", json_text(ready, "message"));
    return true;
}

static bool note_empty(struct pass *pass)
{
    json_object *edited = json_copy(pass->arena, pass->record);

    record_put(edited, "emptyDatabase",
               json_build(pass->arena, "{place: %s}", database_identity(pass)));
    return store_update(pass->job, KIND_CONFIG_MAP, &pass->record, edited);
}

static bool run_check(struct pass *pass)
{
    struct job *job = pass->job;
    json_object *wanted = wanted_check(pass), *check;
    const char *address = json_text(pass->credentials, "database.address"), *cause = NULL;
    const char *name = json_text(pass->credentials, "database.name");

    if (!read_check(pass, &check))
        return false;
    if (!text_equal(object_annotation(check, ANNOTATION_DIGEST),
                    object_annotation(wanted, ANNOTATION_DIGEST)))
        return start_check(pass, check, wanted) && await_check(pass);

    enum database_finding finding =
        database_check_finding(pass->arena, check, pass_pods(pass), &cause);
    if (finding == DATABASE_PENDING)
        return await_check(pass);
    if (finding == DATABASE_EMPTY)
        return note_empty(pass);
    double pause = seconds_until_retry(pass, check);
    if (pause <= 0 && !start_check(pass, check, wanted))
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

bool database_check(struct pass *pass)
{
    return pass->unchecked_values ? run_check(pass) : remove_check(pass);
}
