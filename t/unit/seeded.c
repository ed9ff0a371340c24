/* Dice that fall the same on every machine, and the loop over seeds. */
#include "t/unit/seeded.h"

#include <CUnit/Basic.h>
#include <stdlib.h>

void check_property(property_function *property, long cases, struct error *error)
{
    unsigned failures = CU_get_number_of_failure_records();
    long first;

    if (!text_to_integer(getenv("FAULT_SEED"), &first))
        first = 1;
    if (text_equal(getenv("FAULTS"), "all"))
        cases *= 10;
    for (long i = 0; i < cases && CU_get_number_of_failure_records() == failures; i++) {
        SCOPED_ARENA(arena);
        about(text_format(arena, "FAULT_SEED=%ld", first + i));
        property(arena, &(struct dice){(unsigned long long)(first + i)}, error);
        about(NULL);
    }
}

/* SplitMix64, for which neighbouring seeds have nothing in common. */
unsigned roll(struct dice *dice, unsigned sides)
{
    unsigned long long mixed = dice->state += 0x9e3779b97f4a7c15;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (unsigned)((mixed ^ mixed >> 31) % sides);
}

const char *roll_among(struct dice *dice, const char *const *texts)
{
    unsigned count = 1;

    while (texts[count])
        count++;
    return texts[roll(dice, count)];
}
