/*
 * Who may take another of the places that one kind of worker has. A running job cannot be made to
 * give its place back, so some places are kept free for those who have not asked yet.
 */
#pragma once

#include <stdbool.h>

enum priority { PRIORITY_TENANT, PRIORITY_NORMAL, PRIORITY_BACKGROUND, PRIORITY_COUNT };

/* A slow job moves from the first to the second, if there is room. */
struct places {
    long max, max_waiting;
};

/* Jobs that run, and how many of them are slow. */
struct load {
    long running, slow;
};

/* Each priority leaves one of `max` to each that is more urgent, unless it would get none. */
bool places_admit_priority(struct places places, const struct load loads[PRIORITY_COUNT],
                           enum priority priority);

/*
 * An owner gets another place only if that leaves one free for every two that it has. So it holds
 * about two thirds of what others leave, and the last place goes to an owner that has none.
 */
bool places_admit_owner(struct places places, const struct load loads[PRIORITY_COUNT],
                        struct load own);
