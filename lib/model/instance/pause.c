/* Who needs the pause. */
#include "lib/model/instance/pause.h"

#include "lib/base/text.h"

bool pause_guards_step(const struct step_backup *step, const struct occ_done *done)
{
    return step->snapshot && done->pause.is_on && !text_equal(done->version, step->version) &&
           !done->unconverged;
}

bool pause_may_end(const struct step_backup *step, const struct restore *restore,
                   const struct occ_done *done)
{
    bool is_being_restored =
        restore->stage >= RESTORE_STOPPING && restore->stage < RESTORE_STARTING;

    return done->pause.is_on && !is_being_restored && !pause_guards_step(step, done);
}
