/* Keeping placeholders, and keeping the revisions that they stand for in step. */
#include "workers/helm/application/placeholder.h"

#include "lib/model/application/revision.h"
#include "workers/helm/engine/vault.h"
#include "workers/store.h"

enum { MOST_PLACEHOLDERS = 10 };

bool placeholder_keep(struct application_run *run, long number, const char *manifest)
{
    struct arena *arena = run->job->arena;
    json_object *shown = revision_find(run->shown.revisions, number);
    json_object *content = revision_placeholder(arena, run->release.address, number,
                                                application_run_claim(run, number), manifest);
    json_object *secret = revision_secret(
        arena, content, json_at(shown ? shown : run->shown.latest, "metadata.labels"));

    object_set_label(secret, LABEL_PLACEHOLDER, "true");
    return vault_keep(run->job, run->release.address, secret, shown);
}

bool placeholder_keep_earlier(struct application_run *run)
{
    json_each (shown, run->shown.revisions) {
        long number = revision_number(shown);
        if (number == run->shown.number || revision_find(run->kept.revisions, number))
            continue;
        if (!(number > run->shown.number - MOST_PLACEHOLDERS
                  ? placeholder_keep(run, number, NULL)
                  : store_delete(run->job, KIND_ANY_SECRET, shown)))
            return false;
    }
    return true;
}

bool placeholder_supersede_claims(struct application_run *run)
{
    struct job *job = run->job;

    json_each (kept, run->kept.revisions) {
        long number = revision_number(kept);
        json_object *shown = revision_find(run->shown.revisions, number), *whole;
        if (!revision_is_placeholder(kept) ||
            !text_equal(object_label(shown, "status"), "deployed") ||
            revision_standing(job->arena, kept, shown) == STANDING_CHANGED)
            continue;
        if (!vault_read(job, run->release.address, number, &whole))
            return false;
        json_object *content = application_run_claim(run, number);
        if (!whole || !json_object_is_type(json_at(content, "info"), json_type_object))
            continue;
        json_set(content, "info.status", json_string(job->arena, "superseded"));
        json_object *edited = json_copy(job->arena, shown);
        json_put(edited, "data", json_at(revision_secret(job->arena, content, NULL), "data"));
        object_set_label(edited, "status", "superseded");
        if (!vault_keep(job, run->release.address, whole, edited) ||
            !store_update(job, KIND_ANY_SECRET, &shown, edited))
            return false;
    }
    return true;
}
