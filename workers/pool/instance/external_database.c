/* Locking an external database. */
#include "workers/pool/instance/external_database.h"

#include "lib/model/instance/database_identity.h"
#include "workers/pool/lock.h"

bool external_database_lock(struct instance_run *run)
{
    struct job *job = run->job;
    const char *database = database_identity(
        run->arena, json_at(run->secrets.credentials, "database"), object_namespace(run->instance));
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
