/* The order of reporting, undoing and adopting. */
#include "workers/helm/application/verification.h"

#include "workers/helm/application/adoption.h"
#include "workers/helm/application/proof.h"
#include "workers/helm/application/tampering.h"
#include "workers/helm/application/verified_condition.h"
#include "workers/helm/engine/vault.h"

bool verification_verify(struct application_run *run)
{
    if (!tampering_report(run) || !tampering_undo(run) ||
        (run->has_mended && !application_run_read_release(run)))
        return false;
    if (!application_run_owns_release(run) &&
        (!adoption_adopt(run) || (run->has_mended && !application_run_read_release(run))))
        return false;
    run->history = run->kept;
    verified_condition_conclude(run);
    return true;
}

bool verification_verify_at_rest(struct application_run *run, bool *is_done_r)
{
    bool is_proven = history_has_proof(&run->kept);

    if (application_run_is_up_to_date(run)) {
        bool is_verified = verification_verify(run);
        *is_done_r = application_run_is_up_to_date(run);
        return is_verified;
    }
    *is_done_r = true;
    if (!is_proven && !proof_from_branch(run, &is_proven))
        return false;
    return !is_proven || (application_run_read_release(run) && verification_verify(run));
}

bool verification_catch_up(struct application_run *run)
{
    return application_run_read_release(run) && tampering_report(run) && tampering_put_back(run);
}

/*
 * Two releases are removed as leftovers, without helm: one that has gone with its namespace, where
 * no hook can run, and a placeholder, whose manifest cannot be trusted to say what is to be kept.
 */
bool verification_prepare_uninstall(struct application_run *run)
{
    struct job *job = run->job;

    if (run->shown.latest && !tampering_report(run))
        return false;
    if (run->shown.latest && history_has_proof(&run->kept))
        return true;
    return adoption_fetch_leftovers(run) && (run->former_origin || adoption_note_claims(run)) &&
           tampering_forget_release(run) && release_read(job, &run->release, &run->history);
}

bool verification_finish_uninstall(struct application_run *run)
{
    return application_run_read_release(run) && vault_delete_each(run->job, run->shown.revisions);
}
