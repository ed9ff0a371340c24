/* The queue, against a model that is one flat table and searches it. */
#include "t/unit/seeded.h"

#include "supervisor/queue.h"

enum { KEYS = 6, OWNERS = 3, LOCKS = 2, STEPS = 600, NO_LOCK = -1 };

/* The letter is the owner. */
static const char *const keys[KEYS] = {"a1", "a2", "a3", "b1", "b2", "c1"};
static const char *const locks[LOCKS] = {"x", "y"};
static const enum job_kind jobs[] = {JOB_CLAIM, JOB_INSTANCE, JOB_RELEASE};

struct model {
    struct queue *queue;
    struct places places;
    long tickets;
    long turns[WORKER_KIND_COUNT][PRIORITY_COUNT][OWNERS]; /* the ticket of each line */
    int passes[WORKER_KIND_COUNT][PRIORITY_COUNT];
    struct entry {
        enum { ABSENT, WAITING, RUNNING, PARKED, RESTING } state;
        enum priority priority, asked_again; /* the latter while it runs */
        long ticket;                         /* its place among those that wait or are parked */
        int lock;                            /* that it holds or is parked at */
        unsigned failures;
        struct task *task;
        bool is_slow;
    } entries[COUNT_OF(jobs) * KEYS];
};

static enum job_kind job_of(const struct model *model, const struct entry *entry)
{
    return jobs[(entry - model->entries) / KEYS];
}

static const char *key_of(const struct model *model, const struct entry *entry)
{
    return keys[(entry - model->entries) % KEYS];
}

static const char *first_letter(struct arena *arena, const void *context, enum job_kind job,
                                const char *key)
{
    return text_copy(arena, key, 1);
}

static enum worker_kind worker_of(const struct model *model, const struct entry *entry)
{
    return job_kinds[job_of(model, entry)].worker;
}

/* Entries are in one line if this is the same for them. */
static long *turn_of(struct model *model, const struct entry *entry)
{
    return &model->turns[worker_of(model, entry)][entry->priority][*key_of(model, entry) - 'a'];
}

static void wait_in_line(struct model *model, struct entry *entry, enum priority priority)
{
    bool is_alone = true;

    entry->priority = priority;
    array_each (other, model->entries)
        is_alone &= other == entry || other->state != WAITING ||
                    turn_of(model, other) != turn_of(model, entry);
    entry->state = WAITING;
    entry->ticket = model->tickets++;
    if (is_alone)
        *turn_of(model, entry) = entry->ticket;
}

static void add(struct model *model, struct entry *entry, enum priority priority)
{
    queue_add(model->queue, job_of(model, entry), key_of(model, entry), priority);
    if (entry->state == RUNNING && priority < entry->asked_again)
        entry->asked_again = priority;
    else if (entry->state == PARKED && priority < entry->priority)
        entry->priority = priority;
    else if (entry->state == ABSENT || entry->state == RESTING ||
             (entry->state == WAITING && priority < entry->priority))
        wait_in_line(model, entry, priority);
}

static bool has_place(struct model *model, const struct entry *entry)
{
    struct load loads[PRIORITY_COUNT] = {0}, own = {0};

    array_each (other, model->entries) {
        if (other->state != RUNNING || worker_of(model, other) != worker_of(model, entry))
            continue;
        loads[other->priority].running++;
        loads[other->priority].slow += other->is_slow;
        if (turn_of(model, other) == turn_of(model, entry)) {
            own.running++;
            own.slow += other->is_slow;
        }
    }
    return places_admit_priority(model->places, loads, entry->priority) &&
           places_admit_owner(model->places, loads, own);
}

static struct entry *first_of(struct model *model, enum worker_kind worker, enum priority priority)
{
    struct entry *first = NULL;
    size_t depth = 0;

    array_each (entry, model->entries) {
        if (entry->state != WAITING || worker_of(model, entry) != worker ||
            entry->priority != priority)
            continue;
        depth++;
        if (has_place(model, entry) &&
            (!first || *turn_of(model, entry) < *turn_of(model, first) ||
             (turn_of(model, entry) == turn_of(model, first) && entry->ticket < first->ticket)))
            first = entry;
    }
    expect(queue_depth(model->queue, worker, priority) == depth);
    return first;
}

static struct entry *choose(struct model *model, enum worker_kind worker)
{
    struct entry *next = NULL;
    int most_passes = QUEUE_MOST_PASSES;

    for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++) {
        struct entry *first = first_of(model, worker, priority);
        int *passes = &model->passes[worker][priority];
        if (first && next && ++*passes > most_passes) {
            next = first;
            most_passes = *passes;
        }
        next = next ? next : first;
        expect(*passes < QUEUE_MOST_PASSES + PRIORITY_COUNT); /* nobody starves */
    }
    if (next) {
        model->passes[worker][next->priority] = 0;
        *turn_of(model, next) = model->tickets++;
    }
    return next;
}

static struct entry *take(struct model *model, enum worker_kind worker)
{
    struct entry *next = choose(model, worker);
    struct task *task = queue_take(model->queue, worker, model->places);

    bool agree = task && next && task->job == job_of(model, next) &&
                 text_equal(task->key, key_of(model, next));
    expect(agree || (!task && !next));
    if (!agree)
        return NULL;
    expect(task->failures == next->failures);
    *next =
        (struct entry){RUNNING, next->priority, PRIORITY_COUNT, 0, NO_LOCK, next->failures, task};
    return next;
}

static void lock(struct model *model, struct entry *taken, int name)
{
    bool is_free = true;

    array_each (entry, model->entries)
        is_free &= entry->state != RUNNING || entry->lock != name;
    bool got_it = queue_lock(taken->task, locks[name]);
    expect(got_it == is_free);
    taken->lock = name;
    taken->state = got_it ? RUNNING : PARKED;
    taken->ticket = model->tickets++;
}

static struct entry *first_parked_at(struct model *model, int name)
{
    struct entry *first = NULL;

    array_each (entry, model->entries)
        if (entry->state == PARKED && entry->lock == name &&
            (!first || entry->ticket < first->ticket))
            first = entry;
    return first;
}

static void finish(struct model *model, struct entry *entry, enum outcome outcome, bool again)
{
    queue_finish(entry->task, outcome, again ? 60 : 0);
    for (struct entry *parked; (parked = first_parked_at(model, entry->lock));)
        wait_in_line(model, parked, parked->priority);
    if (outcome != OUTCOME_STALE)
        entry->failures = outcome == OUTCOME_RETRY ? entry->failures + 1 : 0;

    bool is_over = outcome == OUTCOME_DONE || outcome == OUTCOME_REFUSED;
    if (entry->asked_again != PRIORITY_COUNT) {
        wait_in_line(model, entry, entry->asked_again);
    } else {
        entry->state = is_over && !again ? ABSENT : RESTING;
        entry->priority = is_over ? PRIORITY_BACKGROUND : entry->priority;
    }
}

/* The loop never runs here, so a timer goes off only when the dice say so. */
static void wake(struct model *model, struct entry *entry)
{
    expect(ev_is_active(&entry->task->timer));
    ev_invoke(EV_DEFAULT, &entry->task->timer, EV_TIMER);
    wait_in_line(model, entry, entry->priority);
}

static void step(struct model *model, struct dice *dice)
{
    struct entry *entry = &model->entries[roll(dice, COUNT_OF(model->entries))];
    enum priority priority = roll(dice, PRIORITY_COUNT);
    unsigned action = roll(dice, 7);

    if (action == 0 || action == 5) {
        add(model, entry, priority);
    } else if (action <= 2) {
        struct entry *taken = take(model, worker_of(model, entry));
        if (taken && action == 2)
            lock(model, taken, (int)roll(dice, LOCKS));
    } else if (entry->state == RUNNING && action == 6 && !entry->is_slow) {
        entry->is_slow = true;
        queue_note_slow(entry->task);
    } else if (entry->state == RUNNING) {
        finish(model, entry, roll(dice, OUTCOME_REFUSED + 1), action == 4);
    } else if (entry->state == RESTING) {
        wake(model, entry);
    }
}

PROPERTY(every_key_runs_when_the_model_says_and_none_is_lost, 200)
{
    struct model model = {queue_new(first_letter, NULL)};

    model.places.max = 1 + roll(dice, 6);
    model.places.max_waiting = roll(dice, 4);
    for (int i = 0; i < STEPS; i++)
        step(&model, dice);
    for (int round = 0; round < 3 * (int)COUNT_OF(model.entries); round++) {
        array_each (entry, model.entries) {
            if (entry->state == RESTING)
                wake(&model, entry);
            if (entry->state == RUNNING)
                finish(&model, entry, OUTCOME_DONE, false);
        }
        take(&model, WORKER_POOL);
        take(&model, WORKER_HELM);
    }
    array_each (entry, model.entries)
        expect(entry->state == ABSENT);
    queue_free(model.queue);
}
