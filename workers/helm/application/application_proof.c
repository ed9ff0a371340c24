/*
 * What the release's namespace shows, held against what the vault keeps. A revision that is only
 * shown is a claim that anybody may have written: it is proven from the chart, or gets a
 * placeholder.
 */
#include "workers/helm/application/application.h"

#include <unistd.h>

#include "lib/base/json_tree.h"
#include "lib/model/application/manifest.h"
#include "lib/model/application/revision.h"
#include "workers/helm/application/vault.h"
#include "workers/helm/engine/failed_revisions.h"
#include "workers/helm/engine/objects.h"
#include "workers/status.h"
#include "workers/store.h"

#define UNPROVEN                                                                                  \
    "the stored release cannot be shown to come from this spec; until an upgrade has succeeded, " \
    "there is no rollback to it and none of its delete hooks run"

/* Far below where revision_number() ends, so that helm can count on from any claim. */
enum { HIGHEST_CLAIM = 1000000000, MOST_PLACEHOLDERS = 10 };

/* Whether the operator has made or proven any revision that the vault has. */
static bool has_proof(const struct pass *pass)
{
    json_each (kept, pass->kept.revisions)
        if (!revision_is_placeholder(kept))
            return true;
    return false;
}

/* From then on no claim counts. */
static bool has_been_ours(const struct pass *pass)
{
    return has_proof(pass) || pass->former_origin;
}

bool pass_read_release(struct pass *pass)
{
    struct job *job = pass->job;
    struct address release = pass->release.address;
    json_object *found = vault_list_shown(job, release), *shown = json_build(job->arena, "[]");

    if (!found || !release_read(job, &pass->release, &pass->kept))
        return false;
    pass->former_origin = NULL;
    if (!has_proof(pass) &&
        !failed_revisions_read_origin(job, &pass->release, &pass->former_origin))
        return false;
    pass->misnamed = NULL;
    json_each (secret, found) {
        long number = revision_number(secret);
        const char *name = revision_shown_at(job->arena, release, number).name;
        if (!number || !text_equal(object_name(secret), name) ||
            (number > HIGHEST_CLAIM && !revision_find(pass->kept.revisions, number)))
            pass->misnamed = secret;
        else if (!object_is_terminating(secret))
            json_append(shown, secret);
    }
    pass->shown = history_of(shown);
    pass->history = has_been_ours(pass) ? pass->kept : pass->shown;
    return true;
}

static bool is_alarmed(json_object *status)
{
    return condition_has_reason(json_at(status, "conditions." CONDITION_VERIFIED),
                                REASON_STORED_RELEASE_CHANGED);
}

static const char *alarm_for(const struct pass *pass, const char *finding)
{
    const struct address *release = &pass->release.address;

    return text_format(pass->job->arena,
                       "the stored Helm release %s/%s is not what the operator stored: %s. The "
                       "operator does not act on that; check who may write Secrets in %s",
                       release->namespace, release->name, finding, release->namespace);
}

/* It is written before anything is put right, which leaves no trace to find again. */
static bool raise_alarm(struct pass *pass, const char *finding)
{
    const char *message = alarm_for(pass, finding);

    if (is_alarmed(json_at(pass->job->object, "status"))) /* only a new reason makes an event */
        status_announce(pass->job, "Warning", REASON_STORED_RELEASE_CHANGED, message);
    pass_set_condition(pass, CONDITION_VERIFIED, "False", REASON_STORED_RELEASE_CHANGED, message);
    return pass_publish(pass);
}

/*
 * An alarm stands until the spec changes, so that a short interval does not hide it. A misnamed
 * Secret may be anybody's, and is left alone.
 */
static void conclude(struct pass *pass)
{
    struct job *job = pass->job;
    long since =
        json_integer(pass->status, "conditions." CONDITION_VERIFIED ".observedGeneration", 0);

    if (pass->misnamed)
        pass_set_condition(pass, CONDITION_VERIFIED, "False", REASON_STORED_RELEASE_CHANGED,
                           alarm_for(pass, text_format(job->arena, "the Secret %s has its labels",
                                                       object_name(pass->misnamed))));
    else if (!is_alarmed(pass->status) || since < object_generation(job->object))
        pass_set_condition(pass, CONDITION_VERIFIED, "True", REASON_STORED_RELEASE_INTACT,
                           "the stored release is what the operator stored");
}

bool pass_has_verdict(const struct pass *pass)
{
    enum reason reason = condition_reason(json_at(pass->status, "conditions." CONDITION_VERIFIED));
    return reason && reason != REASON_VERIFICATION_FAILED;
}

void pass_put_off_proof(struct pass *pass)
{
    if (!pass_has_verdict(pass))
        pass_set_condition(pass, CONDITION_VERIFIED, "Unknown", REASON_STORED_RELEASE_UNPROVEN,
                           UNPROVEN);
}

void pass_report_failed_proof(struct pass *pass)
{
    if (!pass_has_verdict(pass))
        pass_set_condition(
            pass, CONDITION_VERIFIED, "Unknown", REASON_VERIFICATION_FAILED,
            text_format(
                pass->job->arena,
                "the stored release is left as it is, and checking it will be tried again: %s",
                pass->job->error.text));
}

static const char *find_change(const struct pass *pass)
{
    struct arena *arena = pass->job->arena;

    json_each (kept, pass->kept.revisions) {
        json_object *shown = revision_find(pass->shown.revisions, revision_number(kept));
        if (revision_standing(arena, kept, shown) == STANDING_CHANGED)
            return text_format(arena, "revision %ld was %s", revision_number(kept),
                               shown ? "changed" : "deleted");
    }
    json_each (shown, has_been_ours(pass) ? pass->shown.revisions : NULL)
        if (!revision_find(pass->kept.revisions, revision_number(shown)))
            return text_format(arena, "revision %ld was added", revision_number(shown));
    return NULL;
}

static bool report_change(struct pass *pass)
{
    const char *finding = find_change(pass);
    return !finding || raise_alarm(pass, finding);
}

static bool delete_each(struct job *job, json_object *secrets)
{
    json_each (secret, secrets)
        if (!store_delete(job, KIND_ANY_SECRET, secret))
            return false;
    return true;
}

/* What a placeholder stands for was never ours, so it cannot be brought back. */
static bool put_back(struct pass *pass, json_object *kept)
{
    struct job *job = pass->job;
    long number = revision_number(kept);
    json_object *shown = revision_find(pass->shown.revisions, number), *whole;
    enum standing standing = revision_standing(job->arena, kept, shown);

    if (standing == STANDING_SAME || (revision_is_placeholder(kept) && standing == STANDING_BEHIND))
        return true;
    pass->has_mended = true;
    if (revision_is_placeholder(kept))
        return store_delete(job, KIND_ANY_SECRET, shown);
    return vault_read(job, pass->release.address, number, &whole) &&
           (whole ? vault_store(job, pass->release.address, whole, shown) : job_lost_race(job));
}

static bool put_each_back(struct pass *pass)
{
    json_each (kept, pass->kept.revisions)
        if (!put_back(pass, kept))
            return false;
    return true;
}

/* As after an upgrade by hand. A failed copy of our latest revision makes helm undo that. */
static bool overrule(struct pass *pass, json_object *added)
{
    struct job *job = pass->job;
    struct arena *arena = job->arena;

    pass->has_mended = true;
    if (!pass->kept.latest || revision_number(added) < pass->kept.number ||
        revision_number(added) < pass->shown.number)
        return store_delete(job, KIND_ANY_SECRET, added);
    json_object *content = release_describe(job, &pass->release, pass->kept.number);
    if (!content)
        return false;
    content =
        json_merge(arena, content,
                   json_build(arena, "{version: %ld, info: {status: 'failed', description: %s}}",
                              revision_number(added), "Not made by the operator"));
    json_object *labels = json_at(pass->kept.latest, "metadata.labels");
    return vault_store(job, pass->release.address, revision_secret(arena, content, labels), added);
}

/* A full quota must not stop an uninstall. */
static bool note_origin(struct pass *pass)
{
    struct job *job = pass->job;

    return failed_revisions_note_origin(job, &pass->release, pass_origin(pass)) ||
           (object_is_terminating(job->object) && job->error.http_status == HTTP_FORBIDDEN);
}

/* Leaves of the kept revisions only the note of their objects, and that they were ours. */
static bool forget(struct pass *pass)
{
    struct job *job = pass->job;

    if (has_proof(pass) && !note_origin(pass))
        return false;
    json_each (kept, pass->kept.revisions) {
        json_object *content = release_describe(job, &pass->release, revision_number(kept));
        if (!content || !failed_revisions_note(job, &pass->release, json_text(content, "manifest")))
            return false;
        pass->has_mended = true;
    }
    return delete_each(job, pass->kept.revisions);
}

static bool mend(struct pass *pass)
{
    pass->has_mended = false;
    /* A release that is gone, as with its namespace, needs its install hooks again. */
    if (!pass->shown.latest)
        return forget(pass);
    if (!put_each_back(pass))
        return false;
    json_each (shown, has_been_ours(pass) ? pass->shown.revisions : NULL)
        if (!revision_find(pass->kept.revisions, revision_number(shown)) && !overrule(pass, shown))
            return false;
    return true;
}

static json_object *claim_of(const struct pass *pass, long number)
{
    return revision_content(pass->job->arena, revision_find(pass->shown.revisions, number));
}

static bool keep_placeholder(struct pass *pass, long number, const char *manifest)
{
    struct arena *arena = pass->job->arena;
    json_object *shown = revision_find(pass->shown.revisions, number);
    json_object *content = revision_placeholder(arena, pass->release.address, number,
                                                claim_of(pass, number), manifest);
    json_object *secret = revision_secret(
        arena, content, json_at(shown ? shown : pass->shown.latest, "metadata.labels"));

    object_set_label(secret, LABEL_PLACEHOLDER, "true");
    return vault_keep(pass->job, pass->release.address, secret, shown);
}

/* With these, helm prunes the earlier revisions in time, and a change to one shows. */
static bool placeholder_for_earlier(struct pass *pass)
{
    json_each (shown, pass->shown.revisions) {
        long number = revision_number(shown);
        if (number == pass->shown.number || revision_find(pass->kept.revisions, number))
            continue;
        if (!(number > pass->shown.number - MOST_PLACEHOLDERS
                  ? keep_placeholder(pass, number, NULL)
                  : store_delete(pass->job, KIND_ANY_SECRET, shown)))
            return false;
    }
    return true;
}

/* Renders the chart as it was for the latest revision: as an upgrade from the one before. */
static json_object *render(struct pass *pass, const char *archive)
{
    struct job *job = pass->job;
    long before = pass->shown.number - 1;
    struct history history;

    if (before > 0 && !revision_find(pass->shown.revisions, before) &&
        !keep_placeholder(pass, before, NULL))
        return NULL;
    return release_read(job, &pass->release, &history)
               ? release_render(job, &pass->release, &history, archive, pass->values)
               : NULL;
}

/* What the chart drew at random cannot be rendered again, so there the cluster must bear it out. */
static bool judge(struct pass *pass, const char *archive, json_object *claimed,
                  json_object **rendered_r, bool *is_sound_r)
{
    struct job *job = pass->job;
    const char *version = json_text(claimed, "chart.metadata.version");
    json_object *rendered = render(pass, archive);

    /* A range of versions may have moved on since. */
    if (rendered && !text_equal(version, json_text(rendered, "chart.metadata.version"))) {
        archive = text_or(pass_fetch_within_range(pass, version), archive);
        rendered = render(pass, archive);
    }
    if (!rendered)
        return false;
    *rendered_r = rendered;
    *is_sound_r = revision_matches(job->arena, claimed, rendered, rendered);
    if (!*is_sound_r) {
        sleep(1); /* so that a time in the chart differs too */
        json_object *again = render(pass, archive);
        if (!again)
            return false;
        *is_sound_r = revision_matches(job->arena, claimed, rendered, again);
    }
    json_object *differing = manifest_differing(job->arena, json_text(claimed, "manifest"),
                                                json_text(rendered, "manifest"));
    return !*is_sound_r || objects_are_as_written(job, &pass->release, differing,
                                                  json_text(rendered, "manifest"), is_sound_r);
}

static bool keep_proven(struct pass *pass, json_object *claimed, json_object *rendered)
{
    struct job *job = pass->job;
    json_object *secret =
        revision_secret(job->arena, revision_proven(job->arena, claimed, rendered),
                        json_at(pass->shown.latest, "metadata.labels"));

    return vault_keep(job, pass->release.address,
                      revision_to_show(job->arena, pass->release.address, secret),
                      pass->shown.latest);
}

/* For a revision whose label says that the operator made it from the present spec. */
static bool prove(struct pass *pass)
{
    long number = pass->shown.number;
    json_object *claimed = claim_of(pass, number), *rendered;
    bool is_sound;

    if (!judge(pass, pass->archive, claimed, &rendered, &is_sound))
        return false;
    if (is_sound)
        return keep_proven(pass, claimed, rendered);
    return raise_alarm(pass,
                       text_format(pass->job->arena,
                                   "revision %ld differs from what its chart gives", number)) &&
           keep_placeholder(pass, number, json_text(rendered, "manifest"));
}

/*
 * For a revision that the present spec made from a branch that has moved since. The status says
 * when, so whoever wrote the claim does not choose the commit. That commit is only a good guess,
 * so a difference is no alarm.
 */
static bool prove_from_branch(struct pass *pass, bool *is_proven_r)
{
    json_object *installation = pass->job->object,
                *ready = json_at(installation, "status.conditions.Ready");
    const char *deployed = json_text(installation, "status.helmRelease.info.lastDeployed");

    *is_proven_r = false;
    if (!pass_follows_branch(pass) || !deployed || !text_equal(pass->shown.state, "deployed") ||
        !text_equal(json_text(ready, "status"), "True") ||
        json_integer(ready, "observedGeneration", 0) != object_generation(installation) ||
        json_integer(installation, "status.helmRelease.version", 0) != pass->shown.number)
        return true;
    json_object *claimed = claim_of(pass, pass->shown.number), *rendered;
    const char *archive = pass_fetch_as_of(pass, deployed);
    return archive && placeholder_for_earlier(pass) &&
           judge(pass, archive, claimed, &rendered, is_proven_r) &&
           (!*is_proven_r || keep_proven(pass, claimed, rendered));
}

/* The revision that helm would upgrade from. */
static long last_deployed(const struct history *history)
{
    long number = history->number;

    while (number && !text_equal(history_state_of(history, number), "deployed"))
        number = history_before(history, number);
    return number ? number : history->number;
}

/* Leftovers are deleted only if they are marked as the release's, so any claim may go there. */
static bool note_claims(struct pass *pass)
{
    long numbers[] = {last_deployed(&pass->shown), pass->shown.number - 1, pass->shown.number};

    array_each (number, numbers)
        if (*number >= numbers[0] &&
            !failed_revisions_note(pass->job, &pass->release,
                                   json_text(claim_of(pass, *number), "manifest")))
            return false;
    return true;
}

/* A release that helm had not finished installing or removing is installed anew. */
static bool drop_unfinished(struct pass *pass)
{
    struct job *job = pass->job;

    return note_claims(pass) &&
           (text_starts_with(pass->shown.state, "uninstall")
                ? delete_each(job, pass->shown.revisions)
                : store_delete(job, KIND_ANY_SECRET, pass->shown.latest)) &&
           job_lost_race(job);
}

/* Only an object that lacks its marks is worth a rendering, to see if the chart names it too. */
static bool sift_claim(struct pass *pass, struct sifted *sifted_r)
{
    const char *manifest = json_text(claim_of(pass, last_deployed(&pass->shown)), "manifest");

    if (!objects_sift(pass->job, &pass->release, manifest, NULL, sifted_r))
        return false;
    if (!sifted_r->foreign)
        return true;
    json_object *rendered = render(pass, pass->archive);
    return rendered && objects_sift(pass->job, &pass->release, manifest,
                                    json_text(rendered, "manifest"), sifted_r);
}

static bool take_over(struct pass *pass)
{
    struct job *job = pass->job;
    struct sifted sifted;
    bool is_proven;

    /* A chart that cannot be had as it was must not hold up the upgrade. */
    if (prove_from_branch(pass, &is_proven) && is_proven)
        return true;
    if (job->stale || !sift_claim(pass, &sifted) || !note_claims(pass))
        return false;
    if (sifted.foreign &&
        !raise_alarm(pass, text_format(job->arena, "it names the %s, which is not the release's",
                                       sifted.foreign)))
        return false;
    status_announce(job, "Warning", REASON_STORED_RELEASE_UNPROVEN, UNPROVEN);
    return keep_placeholder(pass, pass->shown.number, sifted.own);
}

/* A pass that ended Ready has cleared its leftovers, so then any note is somebody else's. */
static bool fetch_leftovers(struct pass *pass)
{
    const char *ready = json_text(pass->job->object, "status.conditions.Ready.status");

    return failed_revisions_fetch_note(pass->job, &pass->release,
                                       !has_been_ours(pass) && !text_equal(ready, "True"));
}

/* The latest revision is kept last, so whoever comes after a crash takes up the work. */
static bool adopt(struct pass *pass)
{
    if (!fetch_leftovers(pass))
        return false;
    if (pass->shown.number <= pass->kept.number)
        return true;
    pass->has_mended = true;
    if (history_is_unfinished(&pass->shown) || text_starts_with(pass->shown.state, "uninstall"))
        return drop_unfinished(pass);
    if (pass_lacks_defaults(pass))
        status_announce(pass->job, "Warning", REASON_DEFAULT_VALUES_LEFT_OUT,
                        "the release was there before this installation, so it does not get the "
                        "definition's default values; copy those that it needs into spec.values");
    return placeholder_for_earlier(pass) && (pass_is_up_to_date(pass) ? prove : take_over)(pass);
}

bool pass_verify(struct pass *pass)
{
    if (!report_change(pass) || !mend(pass) || (pass->has_mended && !pass_read_release(pass)))
        return false;
    if (!has_been_ours(pass) && (!adopt(pass) || (pass->has_mended && !pass_read_release(pass))))
        return false;
    pass->history = pass->kept;
    conclude(pass);
    return true;
}

bool pass_verify_at_rest(struct pass *pass, bool *is_done_r)
{
    bool is_proven = has_proof(pass);

    if (pass_is_up_to_date(pass)) {
        bool is_verified = pass_verify(pass);
        *is_done_r = pass_is_up_to_date(pass);
        return is_verified;
    }
    *is_done_r = true;
    if (!is_proven && !prove_from_branch(pass, &is_proven))
        return false;
    return !is_proven || (pass_read_release(pass) && pass_verify(pass));
}

bool pass_catch_up(struct pass *pass)
{
    return pass_read_release(pass) && report_change(pass) && put_each_back(pass);
}

bool pass_supersede_claims(struct pass *pass)
{
    struct job *job = pass->job;

    json_each (kept, pass->kept.revisions) {
        long number = revision_number(kept);
        json_object *shown = revision_find(pass->shown.revisions, number), *whole;
        if (!revision_is_placeholder(kept) ||
            !text_equal(object_label(shown, "status"), "deployed") ||
            revision_standing(job->arena, kept, shown) == STANDING_CHANGED)
            continue;
        if (!vault_read(job, pass->release.address, number, &whole))
            return false;
        json_object *content = claim_of(pass, number);
        if (!whole || !json_object_is_type(json_at(content, "info"), json_type_object))
            continue;
        json_set(content, "info.status", json_string(job->arena, "superseded"));
        json_object *edited = json_copy(job->arena, shown);
        json_put(edited, "data", json_at(revision_secret(job->arena, content, NULL), "data"));
        object_set_label(edited, "status", "superseded");
        if (!vault_keep(job, pass->release.address, whole, edited) ||
            !store_update(job, KIND_ANY_SECRET, &shown, edited))
            return false;
    }
    return true;
}

/*
 * Two releases are removed as leftovers, without helm: one that has gone with its namespace, where
 * no hook can run, and a placeholder, whose manifest cannot be trusted to say what is to be kept.
 */
bool pass_prepare_uninstall(struct pass *pass)
{
    struct job *job = pass->job;

    if (pass->shown.latest && !report_change(pass))
        return false;
    if (pass->shown.latest && has_proof(pass))
        return true;
    return fetch_leftovers(pass) && (pass->former_origin || note_claims(pass)) && forget(pass) &&
           release_read(job, &pass->release, &pass->history);
}

bool pass_finish_uninstall(struct pass *pass)
{
    return pass_read_release(pass) && delete_each(pass->job, pass->shown.revisions);
}
