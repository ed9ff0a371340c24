/* Removing an instance's parts, in the order that their table gives. */
#include "workers/pool/instance/teardown.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/deletion.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/spec.h"
#include "lib/model/pool/namespace.h"
#include "workers/operation_lock.h"
#include "workers/pool/instance/bucket_cleanup.h"
#include "workers/pool/lock.h"
#include "workers/pool/login_ledger.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/profiles.h"
#include "workers/pool/uninstall.h"
#include "workers/record_store.h"
#include "workers/status.h"

static bool remove_all(struct job *job, enum kind kind)
{
    /* Without the right to a kind, the operator has made none of it. */
    if (store_availability(job, kind) == UNAVAILABLE_FORBIDDEN)
        return true;
    json_object *found = store_list_metadata(
        job, kind, object_namespace(job->object),
        text_format(job->arena, LABEL_INSTANCE "=%s", object_name(job->object)));

    json_each (object, found)
        if (!store_delete(job, kind, object))
            return false;
    return found;
}

static bool remove_parts(struct job *job, enum removal stage)
{
    for (const enum kind *kind = parts_kinds_to_remove(job->arena, stage); *kind != KIND_COUNT;
         kind++)
        if (!store_is_out_of_reach(job, *kind) && !remove_all(job, *kind))
            return false;
    return true;
}

static bool publish(struct job *job, json_object *status, struct verdict verdict)
{
    status_remove_condition(status, "DeletionBlocked");
    status_set_verdict(job, status, verdict);
    return status_publish(job, status);
}

static bool ask_for_uninstall(struct job *job)
{
    json_object *status = status_draft(job);

    json_put(status, "desired", json_build(job->arena, "{release: %s}", RELEASE_ABSENT));
    json_put(status, "url", NULL);
    return publish(
        job, status,
        (struct verdict){PHASE_DELETING, REASON_DELETING, "its Helm release is being removed"});
}

/* What the record says, or why it says nothing. */
struct testimony {
    struct record record;
    struct error refusal;
};

/* Only a sound record can say that nobody has used it, unless it has no volume at all. */
static bool read_use(struct job *job, struct testimony *testimony, bool *may_hold_data_r)
{
    json_object *config_map, *volume = NULL;

    if (!store_read(job, KIND_CONFIG_MAP, part_address(job->arena, job->object, PART_RECORD), LIVE,
                    &config_map) ||
        (!config_map &&
         !store_read(job, KIND_VOLUME_CLAIM, part_address(job->arena, job->object, PART_VOLUME),
                     LIVE, &volume)))
        return false;
    bool sound = record_parse(job->arena, config_map, &testimony->record, &testimony->refusal);
    *may_hold_data_r = !object_annotation(job->object, ANNOTATION_TEMPLATE) || volume || !sound ||
                       testimony->record.done.in_use;
    return true;
}

static bool observe(struct job *job, struct testimony *testimony, struct deletion_facts *facts_r,
                    struct bucket_cleanup *cleanup_r)
{
    struct error keeps_the_data;

    if (!store_reload(job))
        return false;
    json_object *spec = json_at(job->object, "spec"), *profile = profiles_find(job, spec);
    json_object *effective = spec_resolve(job->arena, spec, profile, &keeps_the_data);
    struct address claim = key_split(job->arena, object_annotation(job->object, ANNOTATION_CLAIM));
    *facts_r = (struct deletion_facts){
        .instance = job->object,
        .delete_on_cleanup = json_flag(spec, "database.deleteOnCleanup",
                                       json_flag(effective, "database.deleteOnCleanup", false)),
    };
    json_object *layers = spec_lay_out(job->arena, spec, profile);
    *cleanup_r = (struct bucket_cleanup){erasure_decide(job->object, layers), layers};
    bool by_profile = (facts_r->delete_on_cleanup && !json_at(spec, "database.deleteOnCleanup")) ||
                      cleanup_r->wishes.prefix || cleanup_r->wishes.backups;
    return read_use(job, testimony, &facts_r->may_hold_data) &&
           (!by_profile || profiles_confirm(job, spec, profile)) &&
           namespaces_read(job, job->object, LIVE, &facts_r->namespace) &&
           (!claim.namespace || store_read(job, KIND_CLAIM, claim, LIVE, &facts_r->claim)) &&
           uninstall_is_under_way(job, &facts_r->uninstalling);
}

/*
 * The release job's own operation is no reason: that job removes the release next. Nor is a restore
 * between two of its Jobs, which begins no further one.
 */
static bool must_wait(struct job *job, const struct testimony *testimony, struct verdict *verdict_r)
{
    if (testimony->refusal.reason == REASON_RECORD_TOO_NEW) {
        *verdict_r = (struct verdict){PHASE_FAILED, REASON_RECORD_TOO_NEW, testimony->refusal.text};
        return true;
    }
    if (!operation_lock_blocks(job, &testimony->record, HOLDER_RELEASE) ||
        (operation_is_unfinished(&testimony->record.operation, HOLDER_BACKUP) &&
         !testimony->record.task.kind))
        return false;
    *verdict_r = (struct verdict){
        PHASE_DELETING, REASON_WAITING_FOR_OPERATION,
        text_format(job->arena, "its deletion %s",
                    operation_describe_wait(job->arena, &testimony->record.operation))};
    return true;
}

/* The other Secrets may stay with the data, but this one holds the keys to the bucket. */
static bool remove_backup_keys(struct job *job)
{
    json_object *secret;

    return store_read(job, KIND_SECRET, part_address(job->arena, job->object, PART_BACKUP), LIVE,
                      &secret) &&
           (!text_equal(object_label(secret, LABEL_INSTANCE), object_name(job->object)) ||
            store_delete(job, KIND_SECRET, secret));
}

static bool remove_instance(struct job *job, json_object *namespace, bool erase)
{
    /* The Ingress goes before its host is free for another. */
    if (!remove_parts(job, REMOVE_EXPOSURE))
        return false;
    if (object_is_terminating(namespace) || (erase && namespace_is_own(namespace, job->object))) {
        if (!store_delete(job, KIND_NAMESPACE, namespace))
            return false;
    } else if (!text_equal(json_text(job->object, "status.achieved.release"), RELEASE_ABSENT)) {
        return ask_for_uninstall(job);
    } else if (!remove_parts(job, REMOVE_MACHINERY) ||
               !(erase ? remove_parts(job, REMOVE_DATA) : remove_backup_keys(job))) {
        return false;
    }
    if (!lock_free_all(job,
                       erase ? TEXTS(LOCK_LOGIN) : TEXTS(LOCK_LOGIN, LOCK_DATABASE, LOCK_PREFIX)) ||
        !store_set_finalizer(job, false))
        return false;
    status_announce(job, "Normal", REASON_DELETED,
                    erase ? "deleted, with its data"
                          : "deleted; its volumes, Secrets and record are kept");
    return true;
}

/* Before all else that holds data, since the keys go with that. Leaves `done_r` false to wait. */
static bool erase_in_buckets(struct job *job, const struct bucket_cleanup *cleanup, bool *done_r)
{
    json_object *status = status_draft(job);
    struct verdict waiting;

    *done_r = !cleanup->wishes.prefix && !cleanup->wishes.backups;
    if (*done_r)
        return bucket_cleanup_call_off(job, cleanup);
    if (!remove_parts(job, REMOVE_EXPOSURE))
        return false;
    if (!cleanup->namespace_is_going &&
        !text_equal(json_text(job->object, "status.achieved.release"), RELEASE_ABSENT))
        return ask_for_uninstall(job);
    if (!bucket_cleanup_run(job, cleanup, &waiting))
        return false;
    if (waiting.reason)
        return publish(job, status, waiting);
    if (cleanup->wishes.prefix)
        json_put(status, "objectPrefix", NULL);
    if (cleanup->wishes.backups)
        json_put(status, "desiredBackups", NULL);
    *done_r = true;
    return publish(
        job, status,
        (struct verdict){PHASE_DELETING, REASON_DELETING, "its volumes are being removed"});
}

/* The status forgets the prefix once that is empty, so the record has to tell a later run. */
static bool note_emptied(struct job *job, struct record *record)
{
    if (!json_at(record->logins, "s3"))
        return true;
    record->logins = json_copy(job->arena, record->logins);
    json_set(record->logins, "s3.emptied", json_boolean(job->arena, true));
    return record_store_save(job, record);
}

static bool has_left_no_objects(const struct record *record)
{
    return !json_at(record->logins, "s3") || json_flag(record->logins, "s3.emptied", false) ||
           release_plan_never_had_pods(record, record->done.installed);
}

/* A spare's Secrets go back to their stocks, and the next instance must find its prefix empty. */
static bool erase_outside(struct job *job, bool is_unused, struct record *record,
                          struct bucket_cleanup *cleanup, bool *done_r)
{
    bool may_return =
        is_unused && !cleanup->namespace_is_going && login_stock_is_untouched(record, job->object);
    json_object *returnable = may_return ? login_ledger_list_returnable(job) : NULL;

    if (may_return && !returnable)
        return false;
    if (json_count(returnable) > 0)
        cleanup->wishes.prefix = json_text(job->object, "status.objectPrefix");
    if (!erase_in_buckets(job, cleanup, done_r))
        return false;
    if (!*done_r)
        return true;
    if (may_return && cleanup->wishes.prefix && !note_emptied(job, record))
        return false;
    return may_return && has_left_no_objects(record) ? login_ledger_return(job)
                                                     : login_ledger_retire(job);
}

bool teardown_run(struct job *job, bool *blocked_r)
{
    struct testimony testimony = {0};
    struct deletion_facts facts;
    struct bucket_cleanup cleanup;
    struct verdict waiting;
    bool buckets_are_done = true;

    if (!object_has_finalizer(job->object, FINALIZER))
        return true;
    if (!observe(job, &testimony, &facts, &cleanup))
        return false;
    enum deletion deletion = deletion_decide(&facts);
    *blocked_r = deletion == DELETION_BLOCKED;
    if (deletion == DELETION_BLOCKED || deletion == DELETION_LET_GO)
        return *blocked_r || store_set_finalizer(job, false);
    if (!object_is_terminating(facts.namespace) && must_wait(job, &testimony, &waiting))
        return publish(job, status_draft(job), waiting);
    cleanup.namespace_is_going = object_is_terminating(facts.namespace);
    if (deletion == DELETION_ERASE &&
        !erase_outside(job, deletion_finds_it_unused(&facts), &testimony.record, &cleanup,
                       &buckets_are_done))
        return false;
    return !buckets_are_done || remove_instance(job, facts.namespace, deletion == DELETION_ERASE);
}
