/* Which spares a pool makes, refreshes and lets go, and what it reports. */
#include "t/unit/harness.h"

#include <math.h>
#include <string.h>

#include "lib/base/timestamp.h"
#include "lib/model/pool/spare.h"
#include "lib/model/pool/stock.h"

#define NOW 1800000000
#define POOL "{metadata: {name: p}, spec: {instanceNamespacePattern: shared}}"

/*
 * One letter for a spare, in upper case if it is ready: r is as the pool wants it, o cannot take
 * the new template and t can, p has outdated pods, h has them though it is a successor, f
 * failed, and u finds no node.
 */
static struct spare spare_of(struct arena *arena, char letter, size_t position)
{
    bool ready = letter < 'a';
    json_object *instance = json_build(
        arena,
        "{metadata: {namespace: 'shared', name: %s, generation: 1, creationTimestamp: %s},"
        " status: {observedGeneration: 1, phase: %s, conditions: ["
        "{type: 'Ready', status: %s, reason: %s, message: 'its words'},"
        " {type: 'PodsOutdated', status: %s}]}}",
        text_format(arena, "%zu", position), timestamp_format(arena, NOW - 600 + (time_t)position),
        letter == 'f' ? "Failed" : NULL, ready ? "True" : "False",
        letter == 'f'   ? "PodFailing"
        : letter == 'u' ? "Unschedulable"
                        : NULL,
        strchr("PpHh", letter) ? "True" : "False");

    object_set_annotation(instance, "k8s.bnerd.com/successor",
                          strchr("Hh", letter) ? "true" : NULL);
    return (struct spare){instance, .has_old_template = strchr("OoTt", letter),
                          .fits = strchr("Tt", letter)};
}

/* The letters are oldest first, and are handed over newest first, as the cache has them. */
static struct stock decided(struct arena *arena, const char *letters, long wanted,
                            const struct error *refusal)
{
    size_t count = strlen(letters);
    struct stock stock = {tree(POOL), refusal, arena_alloc(arena, count * sizeof *stock.spares),
                          count};

    about(letters);
    json_set(stock.pool, "spec.replicas", json_build(arena, "%ld", wanted));
    for (size_t i = 0; i < count; i++)
        stock.spares[count - 1 - i] = spare_of(arena, letters[i], i);
    stock_decide(&stock, NOW);
    return stock;
}

/* With a dash for each that is doomed, and a star for the one to refresh. */
static const char *fates(struct arena *arena, const struct stock *stock, const char *letters)
{
    char *after = text_format(arena, "%s", letters);

    for (size_t i = 0; i < stock->count; i++) {
        if (stock->spares[i].doomed)
            after[i] = '-';
        if (stock->spares[i].instance == stock->to_refresh)
            after[i] = '*';
    }
    return after;
}

TEST(decisions)
{
    static const struct {
        const char *before;
        long wanted;
        const char *after;
        size_t made;
        bool successors;
    } rows[] = {
        {"", 3, "", 3},
        {"Rr", 3, "Rr", 1},
        {"RR", 2, "RR", 0},
        {"RRR", 2, "RR-", 0},
        {"rRr", 1, "-R-", 0},
        {"RrOo", 0, "----", 0},
        {"OO", 2, "OO", 2},
        {"OOrr", 2, "OOrr", 0},
        {"OORr", 2, "-ORr", 0}, /* or the oldest could outlive all of its successors */
        {"OORR", 2, "--RR", 0},
        {"o", 1, "-", 1},

        {"TT", 2, "T*", 0},
        {"Tr", 2, "Tr", 0}, /* ready ones take a template one at a time */
        {"TR", 2, "*R", 0},
        {"Ttr", 3, "T*r", 0},
        {"TT", 1, "*-", 0},

        {"PP", 2, "PP", 2, true},
        {"PPrr", 2, "PPrr", 0, true},
        {"PPRr", 2, "-PRr", 0, true},
        {"PPff", 2, "PPff", 0, true},
        {"p", 1, "-", 1, true},
        {"PPHH", 2, "--HH", 0, true},
        {"Hh", 2, "Hh", 0}, /* so a fault in telling outdated pods ends after one round */
        {"P", 0, "-", 0, true},
    };

    array_each (row, rows) {
        struct stock stock = decided(arena, row->before, row->wanted, NULL);
        expect_text(fates(arena, &stock, row->before), row->after);
        expect_number(stock.missing, row->made);
        expect_number(stock.makes_successors, row->successors);
        expect_number(stock_needs_work(&stock), row->made || !text_equal(row->before, row->after));
    }
}

TEST(a_refused_template_lets_a_pool_shrink_and_nothing_else)
{
    error_set(error, REASON_INVALID_SPEC, "no good");
    struct stock whole = decided(arena, "OoPpTt", 8, error),
                 smaller = decided(arena, "PP", 1, error);

    expect(!stock_needs_work(&whole));
    expect_text(fates(arena, &smaller, "PP"), "P-");
    expect_number(stock_verdict(arena, &whole).phase, PHASE_FAILED);
    expect_number(stock_verdict(arena, &whole).reason, REASON_INVALID_SPEC);
    expect_text(stock_verdict(arena, &whole).message, "no good");
}

TEST(a_pool_that_is_being_deleted_wants_none)
{
    struct spare spare = spare_of(arena, 'R', 0);
    struct stock stock = {
        tree_over(POOL, "{metadata: {deletionTimestamp: now}, spec: {replicas: 2}}"), NULL, &spare,
        1};

    stock_decide(&stock, NOW);
    expect(spare.doomed);
    expect_number(stock.missing, 0);
}

TEST(it_looks_again_when_the_first_spare_is_due)
{
    expect_number(decided(arena, "RHH", 3, NULL).next_look, 3001);
    expect(isinf(decided(arena, "RP", 2, NULL).next_look));
}

TEST(verdicts)
{
    static const struct {
        const char *spares;
        long wanted;
        enum phase phase;
        enum reason reason;
        const char *message;
    } rows[] = {
        {"", 0, PHASE_READY, REASON_READY, "0 of 0 spares are ready"},
        {"Ru", 2, PHASE_SCALING, REASON_UNSCHEDULABLE, "the spare 1: its words"},
        {"RH", 2, PHASE_READY, REASON_READY, "2 of 2 spares are ready"},
        {"Rr", 2, PHASE_SCALING, REASON_SCALING, "1 of 2 spares are ready"},
        {"RT", 2, PHASE_SCALING, REASON_SCALING, "2 of 2 spares are ready"},
        {"PP", 2, PHASE_READY, REASON_READY, "2 of 2 spares are ready"},
        {"PPrr", 2, PHASE_READY, REASON_READY, "2 of 2 spares are ready"},
        {"PPRr", 2, PHASE_READY, REASON_READY, "2 of 2 spares are ready"},
        {"PRr", 2, PHASE_READY, REASON_READY, "2 of 2 spares are ready"},
        {"PPRR", 2, PHASE_READY, REASON_READY, "2 of 2 spares are ready"},
        {"Pr", 2, PHASE_SCALING, REASON_SCALING, "1 of 2 spares are ready"},
        {"PO", 2, PHASE_SCALING, REASON_SCALING, "2 of 2 spares are ready"},
        {"PRR", 1, PHASE_SCALING, REASON_SCALING, "1 of 1 spares are ready"},
        {"Pf", 1, PHASE_FAILED, REASON_POD_FAILING, "the spare 1: its words"},
        {"Rf", 2, PHASE_FAILED, REASON_POD_FAILING, "the spare 1: its words"},
        {"Rf", 1, PHASE_SCALING, REASON_SCALING, "1 of 1 spares are ready"},
    };

    array_each (row, rows) {
        struct stock stock = decided(arena, row->spares, row->wanted, NULL);
        struct verdict verdict = stock_verdict(arena, &stock);
        expect_number(verdict.phase, row->phase);
        expect_number(verdict.reason, row->reason);
        expect_text(verdict.message, row->message);
    }
}

TEST(no_spare_is_made_that_would_find_no_secret)
{
    static const struct {
        const char *letters;
        long wanted;
        size_t secrets, missing;
        bool is_supplied;
    } rows[] = {
        {"", 3, 5, 3, true},   {"", 3, 2, 2, true},
        {"r", 3, 2, 1, true}, /* it has yet to take its own */
        {"R", 3, 0, 0, false}, {"RR", 2, 0, 0, true},
        {"P", 1, 0, 0, true}, /* an outdated one stands in */
    };

    array_each (row, rows) {
        struct stock stock = decided(arena, row->letters, row->wanted, NULL);
        expect(stock_ration(&stock, row->secrets) == row->is_supplied);
        expect_number(stock.missing, row->missing);
    }
}
