/* Which places are kept free, and for whom. */
#include "t/unit/harness.h"

#include "supervisor/places.h"

TEST(each_priority_leaves_a_place_to_each_above_it)
{
    static const struct {
        const char *name;
        struct places places;
        struct load loads[PRIORITY_COUNT];
        int admitted; /* how many priorities, from the most urgent */
    } rows[] = {
        {"one place serves all", {1, 0}, {{0}}, 3},
        {"full", {4, 32}, {{4}}, 0},
        {"tenants leave the last place to anybody", {4, 32}, {{3}}, 3},
        {"the last place is a tenant's", {4, 32}, {{0}, {3}}, 1},
        {"also among both others", {4, 32}, {{0}, {2}, {1}}, 1},
        {"timers leave one to a refill", {4, 32}, {{0}, {0}, {2}}, 2},
        {"of two places they get one", {2, 32}, {{0}, {0}, {1}}, 1},
        {"slow jobs make room", {4, 32}, {{0}, {0}, {32, 32}}, 3},
        {"as far as they may wait", {4, 32}, {{0}, {0}, {34, 34}}, 2},
        {"tenants that wait take nothing from tenants", {4, 2}, {{2, 2}, {3, 3}}, 1},
        {"a reload has lowered max", {1, 0}, {{1}, {2}}, 0},
    };

    array_each (row, rows) {
        about(row->name);
        for (int priority = 0; priority < PRIORITY_COUNT; priority++)
            expect(places_admit_priority(row->places, row->loads, priority) ==
                   (priority < row->admitted));
    }
}

TEST(owners_who_ask_without_end_leave_places_to_the_next)
{
    static const struct {
        const char *name;
        struct places places;
        bool hang;
        const char *taken; /* by one owner after the other, until none is left */
    } rows[] = {
        {"one", {1, 32}, false, "[1]"},
        {"pool-workers", {2, 32}, false, "[1, 1]"},
        {"three", {3, 32}, false, "[2, 1]"},
        {"helm-workers", {4, 32}, false, "[3, 1]"},
        {"occ-exec-workers", {8, 32}, false, "[5, 2, 1]"},
        {"hung, with no room to wait", {8, 0}, true, "[5, 2, 1]"},
        {"hung", {8, 32}, true, "[27, 9, 3, 1]"},
    };

    array_each (row, rows) {
        struct load loads[PRIORITY_COUNT] = {0};
        json_object *taken = tree("[]");
        about(row->name);
        while (places_admit_owner(row->places, loads, (struct load){0})) {
            struct load own = {0};
            while (places_admit_owner(row->places, loads, own)) {
                own = (struct load){own.running + 1, own.slow + row->hang};
                loads[0] = (struct load){loads[0].running + 1, loads[0].slow + row->hang};
            }
            json_append(taken, json_build(arena, "%ld", own.running));
        }
        expect_json(taken, row->taken);
    }
}
