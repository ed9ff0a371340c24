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

bool backup_wishes_publish(struct instance_run *run)
{
    struct backup_ledger *ledger = &run->record.backups;
    struct backup_sources sources = {run->effective};

    if (!run->installed || !backup_settings_are_wanted(run->instance, run->effective)) {
        json_put(run->status, "desiredBackups", NULL);
        return true;
    }
    sources.path = ledger->repository = backup_settings_choose_path(
        run->arena, run->claim ? run->claim : run->instance, ledger->repository,
        random_text(run->arena, BACKUP_REPOSITORY_ID_LENGTH));
    if (!find_secret(run, &sources) ||
        (object_uid(run->record.object) && !record_store_save(run->job, &run->record)))
        return false;
    json_put(run->status, "desiredBackups",
             object_uid(run->record.object) ? backup_settings_publish(run->arena, &sources) : NULL);
    return true;
}
