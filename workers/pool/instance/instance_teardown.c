/* The end of an instance. It needs no Secret, profile or new object, and all is read live. */
#include "lib/model/api/names.h"
#include "lib/model/instance/deletion.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "lib/model/pool/namespace.h"
#include "workers/pool/instance/instance.h"
#include "workers/pool/lock.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/profiles.h"
#include "workers/pool/uninstall.h"
#include "workers/status.h"

static bool remove_all(struct job *job, enum kind kind)
{
    json_object *parts = store_list_metadata(
        job, kind, object_namespace(job->object),
        text_format(job->arena, LABEL_INSTANCE "=%s", object_name(job->object)));

    json_each (part, parts)
        if (!store_delete(job, kind, part))
            return false;
    return parts;
}

static bool remove_parts(struct job *job, bool with_data)
{
    static const enum kind machinery[] = {KIND_STATEFUL_SET, KIND_SERVICE, KIND_JOB,
                                          KIND_ROLE_BINDING};
    static const enum kind data[] = {KIND_VOLUME_CLAIM, KIND_SECRET, KIND_CONFIG_MAP};

    array_each (kind, machinery)
        if (!remove_all(job, *kind))
            return false;
    array_each (kind, data)
        if (with_data && !remove_all(job, *kind))
            return false;
    return true;
}

static bool ask_for_uninstall(struct job *job)
{
    json_object *status = status_draft(job);

    json_put(status, "desired", json_build(job->arena, "{release: %s}", RELEASE_ABSENT));
    json_put(status, "url", NULL);
    status_remove_condition(status, "DeletionBlocked");
    status_set_verdict(
        job, status,
        (struct verdict){PHASE_DELETING, REASON_DELETING, "its Helm release is being removed"});
    return status_publish(job, status);
}

/* Only a sound record can say that nobody has used it, unless it has no volume at all. */
static bool read_use(struct job *job, bool *may_hold_data_r)
{
    struct error says_nothing;
    json_object *record, *volume = NULL;

    if (!store_read(job, KIND_CONFIG_MAP, part_address(job->arena, job->object, PART_RECORD), LIVE,
                    &record) ||
        (!record && !store_read(job, KIND_VOLUME_CLAIM,
                                part_address(job->arena, job->object, PART_VOLUME), LIVE, &volume)))
        return false;
    *may_hold_data_r = !object_annotation(job->object, ANNOTATION_TEMPLATE) || volume ||
                       !record_check(record, &says_nothing) ||
                       json_flag(record_get(job->arena, record, "applied"), "inUse", false);
    return true;
}

static bool observe(struct job *job, struct deletion_facts *facts_r)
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
    bool by_profile = facts_r->delete_on_cleanup && !json_at(spec, "database.deleteOnCleanup");
    return read_use(job, &facts_r->may_hold_data) &&
           (!by_profile || profiles_confirm(job, spec, profile)) &&
           namespaces_read(job, job->object, LIVE, &facts_r->namespace) &&
           (!claim.namespace || store_read(job, KIND_CLAIM, claim, LIVE, &facts_r->claim)) &&
           uninstall_is_under_way(job, &facts_r->uninstalling);
}

bool teardown_run(struct pass *pass, bool *blocked_r)
{
    struct job *job = pass->job;
    struct deletion_facts facts;

    if (!object_has_finalizer(job->object, FINALIZER))
        return true;
    if (!observe(job, &facts))
        return false;
    enum deletion teardown = deletion_decide(&facts);
    bool erase = teardown == DELETION_ERASE;
    *blocked_r = teardown == DELETION_BLOCKED;
    if (teardown == DELETION_BLOCKED || teardown == DELETION_LET_GO)
        return *blocked_r || store_set_finalizer(job, false);

    /* The Ingress goes before its host is free for another. */
    if (!remove_all(job, KIND_INGRESS))
        return false;
    if (object_is_terminating(facts.namespace) ||
        (erase && namespace_is_own(facts.namespace, job->object))) {
        if (!store_delete(job, KIND_NAMESPACE, facts.namespace))
            return false;
    } else if (!text_equal(json_text(job->object, "status.achieved.release"), RELEASE_ABSENT)) {
        return ask_for_uninstall(job);
    } else if (!remove_parts(job, erase)) {
        return false;
    }
    if (!lock_free_all(job, erase ? NULL : LOCK_DATABASE) || !store_set_finalizer(job, false))
        return false;
    status_announce(job, "Normal", REASON_DELETED,
                    erase ? "deleted, with its data"
                          : "deleted; its volumes, Secrets and record are kept");
    return true;
}
