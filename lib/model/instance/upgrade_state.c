/* The state of an upgrade's step. */
#include "lib/model/instance/upgrade_state.h"

#include "lib/base/text.h"

enum upgrade_state upgrade_state(const struct upgrade_progress *progress)
{
    const struct occ_done *done = progress->done;

    if (!done->version)
        return UPGRADE_IDLE;
    if (text_equal(done->version, progress->released)) {
        if (!progress->next)
            return UPGRADE_IDLE;
        return text_equal(progress->next, done->prepared.version) ? UPGRADE_PREPARED
                                                                  : UPGRADE_PREPARING;
    }
    if (done->unconverged)
        return UPGRADE_APPS_BLOCKED;
    /* A status that was lost cannot say that the new version has not run. */
    return done->prepared.attempts == 0 && text_equal(progress->seen, done->version)
               ? UPGRADE_ROLLING
               : UPGRADE_FINISHING;
}

enum upgrade_state upgrade_state_of(json_object *instance, const struct occ_done *done)
{
    return upgrade_state(&(struct upgrade_progress){
        .released = json_text(instance, "status.desired.version"),
        .next = json_text(instance, "status.desired.next"),
        .seen = json_text(instance, "status.version"),
        .done = done,
    });
}

bool upgrade_state_is_unfinished(enum upgrade_state state)
{
    return state == UPGRADE_ROLLING || state == UPGRADE_FINISHING || state == UPGRADE_APPS_BLOCKED;
}
