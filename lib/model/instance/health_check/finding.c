/* Naming the cause for which users cannot work. */
#include "lib/model/instance/health_check/finding.h"

#include <string.h>
#include <sys/param.h>

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/occ_output.h"

/* Below this, Nextcloud cannot store one chunk of an upload, and soon no session or log line. */
#define LEAST_FREE_BYTES (8L << 20)

#define START_SERVER "start that server, or let the pod reach it"
#define MEND_LOGIN "give that server the password of the Secret, or correct the Secret"
#define READ_LOGS "see kubectl nextcloud logs, and the pod's log"

/* By the exception's classes and text. The first row that matches counts. */
static const struct {
    const char *pattern, *also;
    enum reason reason;
    const char *cause, *cure;
} exceptions[] = {
    {"^[^:]*Redis", "WRONGPASS|NOAUTH|invalid password", REASON_DATABASE_UNREACHABLE,
     "Redis refuses the login", MEND_LOGIN},
    {"^[^:]*Redis", "", REASON_DATABASE_UNREACHABLE, "Redis does not answer", START_SERVER},
    {"^[^:]*(PDO|DBAL)",
     "authentication failed|Access denied|not permitted to log in|role .* does not exist|pg_hba",
     REASON_DATABASE_UNREACHABLE, "the database refuses the login", MEND_LOGIN},
    {"^[^:]*(PDO|DBAL)", "", REASON_DATABASE_UNREACHABLE, "the database does not answer",
     START_SERVER},
    {"", "", REASON_NOT_SERVING, "Nextcloud fails as it starts", READ_LOGS},
};

static struct finding found(struct arena *arena, enum reason reason, const char *cause,
                            const char *detail, const char *cure)
{
    char *line = text_shorten(arena, detail, 300);

    text_make_one_line(line);
    return (struct finding){reason, text_format(arena, "%s (%s); %s", cause, line, cure)};
}

static struct finding judge_exception(struct arena *arena, json_object *exception)
{
    const char *text = text_or(json_text(exception, "message"), "");
    const char *whole =
        text_format(arena, "%s:%s", text_or(json_text(exception, "classes"), ""), text);
    size_t row = 0;

    while (!text_matches(whole, exceptions[row].pattern) ||
           !text_matches(text, exceptions[row].also))
        row++;
    return found(arena, exceptions[row].reason, exceptions[row].cause, text, exceptions[row].cure);
}

/* The image's own start may switch maintenance mode on, and it starts the web server last. */
static struct finding judge_service(struct arena *arena, const struct probe *probe)
{
    long status = json_integer(probe->answer, "web.status", 0);
    struct error error;

    if (!occ_output_check_status(probe->answer, &error)) {
        if (!probe->has_served)
            return (struct finding){0};
        if (json_flag(probe->answer, "installed", false))
            return (struct finding){error.reason, text_format(arena, "%s", error.text)};
        /* Another install would make new keys, with which its encrypted data does not open. */
        return found(arena, REASON_NOT_SERVING, "Nextcloud says that it is not installed",
                     "config.php is missing or damaged",
                     "restore a backup, and do not install it again");
    }
    if (status == 0 && probe->has_served)
        return found(arena, REASON_NOT_SERVING, "the web server does not answer",
                     text_or(json_text(probe->answer, "web.error"), ""),
                     "see the pod's log, and whether it needs more resources");
    if (status == 404 || status >= 500)
        return found(arena, REASON_NOT_SERVING, "the login page fails",
                     text_format(arena, "HTTP %ld", status), READ_LOGS);
    return (struct finding){0};
}

struct finding finding_judge(struct arena *arena, const struct probe *probe)
{
    long free_bytes = MIN(json_integer(probe->answer, "free", LEAST_FREE_BYTES),
                          json_integer(probe->answer, "freeForConfig", LEAST_FREE_BYTES));

    /* Redis and the web server have shorter limits of their own. */
    if (probe->timed_out)
        return found(arena, REASON_DATABASE_UNREACHABLE, "the database does not answer",
                     text_format(arena,
                                 "Nextcloud did not start within %d s; a volume that hangs or a "
                                 "lack of CPU looks the same",
                                 FINDING_SECONDS),
                     START_SERVER);
    if (!probe->answer)
        return found(arena, REASON_NOT_SERVING, "Nextcloud fails as it starts", probe->gist,
                     READ_LOGS);
    /* First, since it makes all else fail too. */
    if (free_bytes < LEAST_FREE_BYTES)
        return found(arena, REASON_VOLUME_FULL, "its volume is full",
                     text_format(arena, "less than %ld MiB are free", LEAST_FREE_BYTES >> 20),
                     "raise persistence.size, or delete files");
    if (json_at(probe->answer, "exception"))
        return judge_exception(arena, json_at(probe->answer, "exception"));
    struct finding finding = judge_service(arena, probe);
    /* A pod that is starting can refute only what is judged above. */
    bool stands = !finding.reason && !probe->has_served &&
                  probe->before.reason != REASON_DATABASE_UNREACHABLE &&
                  probe->before.reason != REASON_VOLUME_FULL;
    return stands ? probe->before : finding;
}

bool finding_is_same(struct finding one, struct finding other)
{
    return one.reason == other.reason &&
           (!one.reason || strncmp(one.message, other.message, strcspn(one.message, "(")) == 0);
}

struct finding finding_of(json_object *instance)
{
    return (struct finding){reason_parse(json_text(instance, "status.health.reason")),
                            text_or(json_text(instance, "status.health.message"), "")};
}

struct verdict finding_verdict(struct arena *arena, json_object *instance, struct verdict otherwise,
                               const char *pod_trouble)
{
    static const enum reason yielding[] = {REASON_READY, REASON_WAITING_FOR_PODS,
                                           REASON_POD_FAILING, REASON_WAITING_FOR_CONFIGURATION,
                                           REASON_OCC_FAILED};
    struct finding finding = finding_of(instance);

    array_each (reason, yielding)
        if (finding.reason && otherwise.reason == *reason)
            return (struct verdict){PHASE_FAILED, finding.reason,
                                    pod_trouble
                                        ? text_format(arena, "%s; %s", finding.message, pod_trouble)
                                        : finding.message};
    return otherwise;
}
