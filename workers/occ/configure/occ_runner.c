/* Taking turns with a procedure: announce, save, ask, and play it again. */
#include "workers/occ/configure/occ_runner.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "workers/record_store.h"
#include "workers/redact.h"
#include "workers/status.h"

#define ACHIEVED "achieved.configuration"

struct runner {
    struct job *job;
    struct occ_exec *exec;
    struct record *record;
    const struct occ_reply *replies, **end_of_replies;
    const char *saved_digest;        /* of `done` */
    size_t news_told, secrets_noted; /* each turn repeats those of the turns before */
};

static void tell_news(struct runner *runner, const struct occ_turn *turn)
{
    while (runner->news_told < json_count(turn->news)) {
        json_object *news = json_element(turn->news, runner->news_told++);
        enum log_level level = (enum log_level)json_integer(news, "level", LOG_LEVEL_INFO);
        enum reason reason = reason_parse(json_text(news, "reason"));

        if (reason)
            status_announce(runner->job, level == LOG_LEVEL_WARNING ? "Warning" : "Normal", reason,
                            json_text(news, "message"));
        else
            log_line(level, "%s", json_text(news, "message"));
    }
}

/* Most turns have noted nothing new, and are spared the printing of the whole record. */
static bool save(struct runner *runner, const struct occ_turn *turn)
{
    SCOPED_ARENA(scratch);
    struct record alone = {.object = json_build(scratch, "{}"), .done = turn->done};
    const char *digest = json_digest(runner->job->arena, record_print(scratch, &alone));

    if (text_equal(digest, runner->saved_digest))
        return true;
    /* Not the job's own record, which would outlive the turn. */
    struct record saved = *runner->record;
    saved.done = turn->done;
    if (!record_store_save_done(runner->job, &saved))
        return false;
    runner->record->object = saved.object;
    runner->saved_digest = digest;
    return true;
}

static void log_call(const struct runner *runner, const struct occ_call *call)
{
    SCOPED_ARENA(scratch);
    const char *line = occ_call_name(call);

    for (size_t i = 1; i < text_count(call->arguments); i++)
        line = text_format(scratch, "%s %s", line, call->arguments[i]);
    log_line(LOG_LEVEL_DEBUG, "occ in pod %s: %.200s", runner->exec->pod.name,
             redact_text(runner->job, line));
}

static bool call(struct runner *runner, const struct occ_turn *turn, struct occ_answer *answer_r)
{
    struct job *job = runner->job;
    const struct exec_result *streams = &runner->exec->streams;

    while (runner->secrets_noted < json_count(turn->secrets))
        redact_note(job, json_text(json_element(turn->secrets, runner->secrets_noted++), ""));
    log_call(runner, &turn->call);
    if (!occ_exec_run(runner->exec, &turn->call))
        return false;
    const char *output = buffer_text(streams->output), *errors = buffer_text(streams->errors);
    *answer_r = (struct occ_answer){
        streams->exit_code, output, errors,
        occ_output_gist(job->arena, redact_text(job, output), redact_text(job, errors))};
    return true;
}

/* A question that fails is a reply too: the procedure decides what follows from it. */
static void add_reply(struct runner *runner, const struct occ_turn *turn)
{
    struct job *job = runner->job;
    struct occ_reply *reply = arena_alloc(job->arena, sizeof *reply);

    if (turn->end == TURN_CALLS)
        reply->failed = !call(runner, turn, &reply->answer);
    else
        reply->failed = !store_read(job, turn->kind, turn->address,
                                    turn->kind == KIND_SECRET ? LIVE_FULL : LIVE, &reply->object);
    reply->error = job->error;
    reply->at = time(NULL);
    *runner->end_of_replies = reply;
    runner->end_of_replies = &reply->next;
}

/* Gives the conditions that the procedure has set their type and their time. */
static json_object *completed_status(struct job *job, const struct occ_turn *turn)
{
    json_object *status = json_copy(job->arena, turn->status);

    json_each_member (set, json_at(turn->status, "conditions"))
        if (!json_at(set.value, "type"))
            status_set_condition(job, status, set.key, json_text(set.value, "status"),
                                 condition_reason(set.value), json_text(set.value, "message"));
    return status;
}

static bool has_question(const struct occ_turn *turn)
{
    return turn->end == TURN_CALLS || turn->end == TURN_READS;
}

bool occ_runner_run(struct occ_subject *subject, occ_procedure *procedure, const void *context)
{
    struct job *job = subject->exec.job;
    struct record *record = subject->record;
    struct runner runner = {job, &subject->exec, record, .end_of_replies = &runner.replies};
    const struct occ_facts facts = {
        .instance = job->object,
        .wanted = occ_wanted_read(job->arena, record),
        .done = record->done,
        .step = record->step,
        .restore = record->restore,
        .goal = record->pin.target,
        .finished_commands = subject->finished_commands,
        .status = subject->status,
        .is_spare = subject->is_spare,
        .now = time(NULL),
    };
    bool saved;

    for (;;) {
        SCOPED_ARENA(scratch);
        const struct occ_turn *turn =
            occ_dialog_play(scratch, &facts, runner.replies, procedure, context);

        tell_news(&runner, turn);
        saved = turn->end == TURN_READS || save(&runner, turn);
        if (!saved || !has_question(turn))
            break;
        add_reply(&runner, turn);
    }

    /* The same turn once more, in memory that lasts. */
    const struct occ_turn *last =
        occ_dialog_play(job->arena, &facts, runner.replies, procedure, context);
    record->done = last->done;
    subject->status = completed_status(job, last);
    /* What has not been saved is not achieved, or the next run would find nothing to do. */
    if (!saved && !json_equal(json_at(facts.status, ACHIEVED), json_at(last->status, ACHIEVED)))
        json_set(subject->status, ACHIEVED, NULL);
    if (saved && last->end == TURN_FAILED)
        job->error = last->error;
    return saved && last->end == TURN_SUCCEEDED;
}
