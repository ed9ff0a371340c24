/*
 * Tests of a property over many random cases. FAULT_SEED gives the first case's seed, and
 * FAULTS=all asks for ten times as many. A failure names its seed, with which that case comes
 * first.
 */
#pragma once

#include "t/unit/harness.h"

struct dice {
    unsigned long long state;
};

typedef void property_function(struct arena *arena, struct dice *dice, struct error *error);

/* Stops at the first case that fails. */
void check_property(property_function *property, long cases, struct error *error);

#define PROPERTY(name, cases)                          \
    static property_function property_##name;          \
    TEST(name)                                         \
    {                                                  \
        check_property(property_##name, cases, error); \
    }                                                  \
    static void property_##name(struct arena *arena, struct dice *dice, struct error *error)

/* From 0 to one less than `sides`. */
unsigned roll(struct dice *dice, unsigned sides);
const char *roll_among(struct dice *dice, const char *const *texts);
