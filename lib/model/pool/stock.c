/* Keeping the right number of spares. */
#include "lib/model/pool/stock.h"

/* Keeps up to `room` of one sort and dooms the rest; returns how many it kept. */
static size_t keep(struct spare *spares, size_t count, bool ready, bool outdated, size_t room)
{
    size_t kept = 0;

    /* Of outdated ones the newest stay, or an old one could outlive all of its successors. */
    for (size_t i = 0; i < count; i++) {
        struct spare *spare = &spares[outdated ? count - 1 - i : i];
        if (spare->ready == ready && spare->outdated == outdated) {
            spare->doomed = kept == room;
            kept += !spare->doomed;
        }
    }
    return kept;
}

size_t stock_count_missing(struct spare *spares, size_t count, size_t wanted)
{
    size_t not_ready = wanted - keep(spares, count, true, false, wanted);

    /* New before old: an outdated spare stands in for each new one that is not ready yet. */
    keep(spares, count, true, true, not_ready);
    keep(spares, count, false, true, 0);
    return not_ready - keep(spares, count, false, false, not_ready);
}
