/* Resolving spec.backups.data. */
#include "workers/pool/instance/backup_wishes.h"

#include "lib/base/random.h"
#include "lib/model/backup/backup_settings.h"
#include "lib/model/instance/reference.h"
#include "workers/record_store.h"

static bool find_secret(struct instance_run *run, struct backup_sources *sources)
{
    struct secret_request request = {run->job, run->instance, run->effective, run->claim};
    json_object *reference = reference_for_backups(run->arena, run->effective), *secret;
    struct address address = {0};

    if (reference && !secret_sources_locate_original(&request, reference, &address))
        return false;
    if (!address.name)
        return true;
    instance_run_depend_on(run, "secrets", address);
    if (!store_read(run->job, KIND_ANY_SECRET, address, LIVE, &secret))
        return false;
    sources->secret = key_join(run->arena, address.namespace, address.name);
    sources->revision = json_text(secret, "metadata.resourceVersion");
    return true;
}

bool backup_wishes_resolve(struct instance_run *run, const char *path, json_object **settings_r)
{
    struct backup_sources sources = {run->effective, path};

    if (!find_secret(run, &sources))
        return false;
    *settings_r = backup_settings_publish(run->arena, &sources);
    return true;
}

bool backup_wishes_publish(struct instance_run *run)
{
    struct backup_ledger *ledger = &run->record.backups;
    json_object *owner = NULL, *settings;

    if (run->installed && object_uid(run->record.object) &&
        backup_settings_are_wanted(run->instance, run->effective) &&
        !instance_run_find_owner(run, &owner))
        return false;
    if (!owner) {
        if (json_at(run->status, "desiredBackups"))
            json_set(run->status, "desiredBackups.off", json_boolean(run->arena, true));
        return true;
    }
    ledger->repository =
        backup_settings_choose_path(run->arena, owner, ledger->repository,
                                    random_text(run->arena, BACKUP_REPOSITORY_ID_LENGTH));
    if (!backup_wishes_resolve(run, ledger->repository, &settings) ||
        !record_store_save(run->job, &run->record))
        return false;
    json_put(run->status, "desiredBackups", settings);
    return true;
}
