/* The application job: the source, the release and the status of one ApplicationInstallation. */
#pragma once

#include "workers/helm/engine/release.h"

#define CONDITION_VERIFIED "ReleaseVerified"

job_function application_job;

/* The definition job: says so when an ApplicationDefinition asks for what we do not do. */
job_function definition_job;

/* One pass over an installation, as the job's files share it. */
struct pass {
    struct job *job;
    json_object *definition; /* NULL if there is none */
    json_object *status;     /* a draft */
    struct release release;
    struct history kept, shown; /* see revision.h; the shown ones are whole Secrets */
    struct history history;     /* the kept one, but the shown one until that has been adopted */
    const char *former_origin;  /* of a release that the vault has had and has no more, or NULL */
    json_object *misnamed; /* a Secret that has a revision's labels and not its name, or NULL */
    bool has_mended;       /* so `kept` and `shown` have to be read again */

    const char *archive;
    json_object *origin; /* what tells this chart from any other; no login is in it */
    const char *values;
    const char *unknown_fields; /* those of the deployed revision, if they count as a failure */
    bool helm_gave_up;          /* it ran to its end, and the release failed */
};

/* application_source.c: sets `archive` and `origin` from an entry of the definition's versions. */
bool pass_fetch_chart(struct pass *pass, json_object *version);

/* Afterwards: the archive of this version of the chart; NULL unless `chartVersion` covers it. */
const char *pass_fetch_within_range(struct pass *pass, const char *exact);

/* Afterwards, for a git branch: the archive of the chart as the branch had it then, or NULL. */
bool pass_follows_branch(const struct pass *pass);
const char *pass_fetch_as_of(struct pass *pass, const char *timestamp);

/* application_release.c. The first sets `values`, the next `unknown_fields`; all need `history`. */
bool pass_choose_values(struct pass *pass);
bool pass_install(struct pass *pass);
bool pass_uninstall(struct pass *pass);
bool pass_is_up_to_date(const struct pass *pass);  /* as far as the labels say */
const char *pass_origin(const struct pass *pass);  /* whether we installed it or took it over */
bool pass_lacks_defaults(const struct pass *pass); /* because it was taken over */

/* application_proof.c. The first sets the three histories, which the others need. */
bool pass_read_release(struct pass *pass);

/*
 * Reports and undoes what others have done to the shown revisions, and adopts a release that the
 * vault lacks, for which it needs `archive` and `values`. Afterwards `history` is the kept one.
 */
bool pass_verify(struct pass *pass);

/* The same for a release at rest, which is left alone if it cannot be proven. */
bool pass_verify_at_rest(struct pass *pass, bool *is_done_r);

/* In place of those: they say why there is no proof, unless the status has a verdict already. */
void pass_put_off_proof(struct pass *pass);
void pass_report_failed_proof(struct pass *pass); /* with the job's error */
bool pass_has_verdict(const struct pass *pass);

/* After helm has succeeded, which it does even if a write of an earlier revision has failed. */
bool pass_catch_up(struct pass *pass);

/* After a success. Helm has superseded only the placeholder, and not what that stands for. */
bool pass_supersede_claims(struct pass *pass);

/* Around an uninstall: the first leaves in `history` what helm may remove. */
bool pass_prepare_uninstall(struct pass *pass);
bool pass_finish_uninstall(struct pass *pass);

/* application_status.c. Conditions are a map here, so status.h does not serve. */
json_object *pass_draft_status(struct job *job);
void pass_set_condition(struct pass *pass, const char *type, const char *state, enum reason reason,
                        const char *message);
void pass_set_release(struct pass *pass, json_object *described); /* NULL for none */

/* Writes the draft if it differs. On success it leaves the job's error as it was. */
bool pass_publish(struct pass *pass);
