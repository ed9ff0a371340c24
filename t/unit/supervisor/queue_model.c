/* The queue, against a model that is one flat table and searches it. */
#include "t/unit/seeded.h"

#include "supervisor/queue.h"

enum { KEYS = 3, LOCKS = 2, STEPS = 300, NO_LOCK = -1 };

static const char *const keys[KEYS] = {"a", "b", "c"}, *const locks[LOCKS] = {"x", "y"};
static const enum job_kind jobs[] = {JOB_CLAIM, JOB_INSTANCE, JOB_RELEASE};

struct model {
    struct queue *queue;
    long tickets;
    struct entry {
        enum { ABSENT, WAITING, RUNNING, PARKED, RESTING } state;
        enum priority priority, asked_again; /* the latter while it runs */
        long ticket;                         /* its place among those that wait or are parked */
        int lock;                            /* that it holds or is parked at */
        unsigned failures;
        struct task *task;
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

static void wait_in_line(struct model *model, struct entry *entry, enum priority priority)
{
    entry->state = WAITING;
    entry->priority = priority;
    entry->ticket = model->tickets++;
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

static struct entry *take(struct model *model, enum worker_kind worker, enum priority at_least)
{
    struct task *task = queue_take(model->queue, worker, at_least);
    struct entry *next = NULL;

    array_each (entry, model->entries)
        if (entry->state == WAITING && job_kinds[job_of(model, entry)].worker == worker &&
            entry->priority <= at_least &&
            (!next || entry->priority < next->priority ||
             (entry->priority == next->priority && entry->ticket < next->ticket)))
            next = entry;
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
    unsigned action = roll(dice, 5);

    if (action == 0) {
        add(model, entry, priority);
    } else if (action <= 2) {
        struct entry *taken = take(model, job_kinds[job_of(model, entry)].worker, priority);
        if (taken && action == 2)
            lock(model, taken, (int)roll(dice, LOCKS));
    } else if (entry->state == RUNNING) {
        finish(model, entry, roll(dice, OUTCOME_REFUSED + 1), action == 4);
    } else if (entry->state == RESTING) {
        wake(model, entry);
    }
}

PROPERTY(every_key_runs_when_the_model_says_and_none_is_lost, 200)
{
    struct model model = {queue_new()};

    for (int i = 0; i < STEPS; i++)
        step(&model, dice);
    for (int round = 0; round < 3 * (int)COUNT_OF(model.entries); round++) {
        array_each (entry, model.entries) {
            if (entry->state == RESTING)
                wake(&model, entry);
            if (entry->state == RUNNING)
                finish(&model, entry, OUTCOME_DONE, false);
        }
        take(&model, WORKER_POOL, PRIORITY_BACKGROUND);
        take(&model, WORKER_HELM, PRIORITY_BACKGROUND);
    }
    array_each (entry, model.entries)
        expect(entry->state == ABSENT);
    queue_free(model.queue);
}
