/* Bringing the shown revisions back in line with the kept ones. */
#include "workers/helm/application/tampering.h"

#include "lib/model/application/revision.h"
#include "workers/helm/application/verified_condition.h"
#include "workers/helm/engine/failed_revisions.h"
#include "workers/helm/engine/vault.h"
#include "workers/store.h"

bool tampering_report(struct application_run *run)
{
    const char *finding = history_find_change(run->job->arena, &run->kept, &run->shown,
                                              application_run_owns_release(run));

    return !finding || verified_condition_raise_alarm(run, finding);
}

/* What a placeholder stands for was never ours, so it cannot be brought back. */
static bool put_back(struct application_run *run, json_object *kept)
{
    struct job *job = run->job;
    long number = revision_number(kept);
    json_object *shown = revision_find(run->shown.revisions, number), *whole;
    enum standing standing = revision_standing(job->arena, kept, shown);

    if (standing == STANDING_SAME || (revision_is_placeholder(kept) && standing == STANDING_BEHIND))
        return true;
    run->has_mended = true;
    if (revision_is_placeholder(kept))
        return store_delete(job, KIND_ANY_SECRET, shown);
    return vault_read(job, run->release.address, number, &whole) &&
           (whole ? vault_store(job, run->release.address, whole, shown) : job_lost_race(job));
}

bool tampering_put_back(struct application_run *run)
{
    json_each (kept, run->kept.revisions)
        if (!put_back(run, kept))
            return false;
    return true;
}

/* As after an upgrade by hand. A failed copy of our latest revision makes helm undo that. */
static bool overrule(struct application_run *run, json_object *added)
{
    struct job *job = run->job;
    struct arena *arena = job->arena;

    run->has_mended = true;
    if (!run->kept.latest || revision_number(added) < run->kept.number ||
        revision_number(added) < run->shown.number)
        return store_delete(job, KIND_ANY_SECRET, added);
    json_object *content = release_describe(job, &run->release, run->kept.number);
    if (!content)
        return false;
    content =
        json_merge(arena, content,
                   json_build(arena, "{version: %ld, info: {status: 'failed', description: %s}}",
                              revision_number(added), "Not made by the operator"));
    json_object *labels = json_at(run->kept.latest, "metadata.labels");
    return vault_store(job, run->release.address, revision_secret(arena, content, labels), added);
}

/* A full quota must not stop an uninstall. */
static bool note_origin(struct application_run *run)
{
    struct job *job = run->job;

    return failed_revisions_note_origin(job, &run->release, application_run_origin(run)) ||
           (object_is_terminating(job->object) && job->error.http_status == HTTP_FORBIDDEN);
}

bool tampering_forget_release(struct application_run *run)
{
    struct job *job = run->job;

    if (history_has_proof(&run->kept) && !note_origin(run))
        return false;
    json_each (kept, run->kept.revisions) {
        json_object *content = release_describe(job, &run->release, revision_number(kept));
        if (!content || !failed_revisions_note(job, &run->release, json_text(content, "manifest")))
            return false;
        run->has_mended = true;
    }
    return vault_delete_each(job, run->kept.revisions);
}

bool tampering_undo(struct application_run *run)
{
    run->has_mended = false;
    /* A release that is gone, as with its namespace, needs its install hooks again. */
    if (!run->shown.latest)
        return tampering_forget_release(run);
    if (!tampering_put_back(run))
        return false;
    json_each (shown, application_run_owns_release(run) ? run->shown.revisions : NULL)
        if (!revision_find(run->kept.revisions, revision_number(shown)) && !overrule(run, shown))
            return false;
    return true;
}
