/* Only a few tenants have a turn at once, so reading each of them every second costs little. */
#include "contrib/kubectl-nextcloud/recover/turns.h"

#include <poll.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/recover/survey.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/summary.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"

enum {
    DEFAULT_PARALLEL = 4,
    TICKS_BETWEEN_LOOKS = 10,
    TICK_MILLISECONDS = 100,

    /* A failure may be older than its cure, or come from a profile that is not yet in the cache. */
    FAILURE_SECONDS = 10,

    /* One that shows no new step for so long is still followed, but holds up no other. */
    STALL_SECONDS = 900,
};

enum stage { WAITING, RUNNING, GIVEN_UP, OVER };

struct turn {
    json_object *tenant;
    enum stage stage;
    double deadline, last_without_failure, last_news;
    struct follower steps; /* only to show them */
};

struct round {
    struct session *session;
    const struct groundwork *groundwork;
    struct turn *turns;
    size_t count;
    double began;
};

static size_t count_at(const struct round *round, enum stage stage)
{
    size_t count = 0;

    for (size_t i = 0; i < round->count; i++)
        count += round->turns[i].stage == stage;
    return count;
}

static void show(struct turn *turn, enum tone tone, const char *what)
{
    SCOPED_ARENA(scratch);
    const char *step = text_format(scratch, "%s: %s", survey_key(scratch, turn->tenant), what);

    if (text_equal(step, turn->steps.last_step))
        return;
    turn->last_news = clock_steady();
    follow_show_step(&turn->steps, tone, text_copy(turn->steps.session->arena, step, strlen(step)));
}

static void end_in_failure(struct turn *turn, const char *cause)
{
    survey_set(turn->tenant, STATE_FAILED, cause);
    show(turn, TONE_BAD, cause);
    turn->stage = OVER;
}

static void begin(const struct round *round, struct turn *turn)
{
    turn->stage = RUNNING;
    turn->last_without_failure = turn->last_news = clock_steady();
    turn->deadline = clock_steady() + session_timeout(round->session, "timeout", 0);
    if (survey_is(turn->tenant, STATE_UNDER_WAY))
        return;
    if (groundwork_create_owner(round->groundwork, turn->tenant))
        survey_set(turn->tenant, STATE_UNDER_WAY, NULL);
    else
        end_in_failure(turn, round->session->error.text);
}

/* The session would keep every answer for hours, so it is asked only to renew or to explain. */
static json_object *read_owner(struct arena *arena, struct session *session, json_object *tenant)
{
    enum kind kind = subject_kind(tenant);
    struct address address = {json_text(tenant, "namespace"), json_text(tenant, "name")};
    json_object *owner = kube_request(arena, &session->kube, KUBE_GET,
                                      kind_path(arena, kind, address), NULL, &session->error);

    return owner ? owner : session_get(session, kind, address);
}

static void judge(struct arena *arena, struct turn *turn, json_object *summary)
{
    const char *phase = json_text(summary, "phase");
    const char *step =
        text_format(arena, "%s: %s", phase, text_or(json_text(summary, "waitingFor"), ""));
    bool is_failed = text_equal(phase, "Failed");

    json_put(turn->tenant, "phase", json_at(summary, "phase"));
    if (text_is_among(phase, TEXTS("Ready", "Suspended"))) {
        survey_set(turn->tenant, STATE_RECOVERED, json_text(summary, "waitingFor"));
        json_put(turn->tenant, "url", json_at(summary, "url"));
        show(turn, TONE_GOOD, phase);
        turn->stage = OVER;
        return;
    }
    if (turn->stage != RUNNING)
        return;
    show(turn, is_failed ? TONE_BAD : TONE_PLAIN, step);
    survey_set(turn->tenant, STATE_UNDER_WAY, step);
    if (!is_failed)
        turn->last_without_failure = clock_steady();
    if (clock_steady() - turn->last_without_failure < FAILURE_SECONDS)
        return;
    survey_set(turn->tenant, STATE_FAILED,
               text_format(arena, "%s: %s", json_text(summary, "reason"),
                           json_text(summary, "waitingFor")));
    turn->stage = GIVEN_UP;
}

static void look(struct session *session, struct turn *turn)
{
    SCOPED_ARENA(arena);
    json_object *owner = read_owner(arena, session, turn->tenant);
    int status = session->error.http_status;

    if (owner)
        judge(arena, turn, summary_of(arena, owner, NULL));
    else if (status && status < HTTP_TOO_MANY_REQUESTS)
        end_in_failure(turn, session_found_nothing(session) ? "somebody has deleted it"
                                                            : session->error.text);
    else
        show(turn, TONE_BUSY, "the API server does not answer; trying again");
    if (turn->stage == RUNNING && clock_steady() >= turn->deadline)
        turn->stage = GIVEN_UP;
}

static void rest(const struct round *round)
{
    size_t ended = count_at(round, GIVEN_UP) + count_at(round, OVER);

    for (int i = 0; i < TICKS_BETWEEN_LOOKS && !follow_is_stopped(); i++) {
        screen_tick(&round->session->err, clock_steady() - round->began,
                    (long)(100 * ended / round->count));
        (void)poll(NULL, 0, TICK_MILLISECONDS);
    }
}

static void go_round(const struct round *round, size_t parallel)
{
    size_t running = 0;

    for (struct turn *turn = round->turns; turn < round->turns + round->count; turn++) {
        if (turn->stage == RUNNING)
            look(round->session, turn);
        running += turn->stage == RUNNING && clock_steady() - turn->last_news < STALL_SECONDS;
    }
    for (struct turn *turn = round->turns; turn < round->turns + round->count; turn++) {
        if (turn->stage != WAITING || running >= parallel || follow_is_stopped())
            continue;
        begin(round, turn);
        running += turn->stage == RUNNING;
    }
}

void turns_take(const struct groundwork *groundwork, json_object *tenants)
{
    struct session *session = groundwork->session;
    struct round round = {
        session, groundwork,
        arena_alloc(session->arena, (json_count(tenants) + 1) * sizeof(struct turn)),
        .began = clock_steady()};
    long parallel;

    if (!text_to_integer(session_flag(session, "parallel"), &parallel))
        parallel = DEFAULT_PARALLEL;
    json_each (tenant, tenants) {
        if (!survey_is(tenant, STATE_ABSENT) && !survey_is(tenant, STATE_UNDER_WAY))
            continue;
        struct turn *turn = &round.turns[round.count++];
        *turn = (struct turn){tenant, WAITING, .steps = {session, .began = round.began}};
        if (survey_is(tenant, STATE_UNDER_WAY))
            begin(&round, turn);
    }
    for (go_round(&round, (size_t)parallel); count_at(&round, RUNNING) > 0 && !follow_is_stopped();
         go_round(&round, (size_t)parallel))
        rest(&round);
    /* The operator has gone on trying, and may have succeeded while the others had their turns. */
    for (size_t i = 0; i < round.count && !follow_is_stopped(); i++)
        if (round.turns[i].stage == GIVEN_UP)
            look(session, &round.turns[i]);
    (void)screen_flush(&session->err); /* takes the ticker away */
}
