/* Wording the condition, and keeping an alarm in it until the spec changes. */
#include "workers/helm/application/verified_condition.h"

#include "lib/base/text.h"
#include "workers/helm/application/application_status.h"
#include "workers/status.h"

#define CONDITION_VERIFIED "ReleaseVerified"

static bool is_alarmed(json_object *status)
{
    return condition_has_reason(json_at(status, "conditions." CONDITION_VERIFIED),
                                REASON_STORED_RELEASE_CHANGED);
}

static const char *alarm_for(const struct application_run *run, const char *finding)
{
    const struct address *release = &run->release.address;

    return text_format(run->job->arena,
                       "the stored Helm release %s/%s is not what the operator stored: %s. The "
                       "operator does not act on that; check who may write Secrets in %s",
                       release->namespace, release->name, finding, release->namespace);
}

bool verified_condition_raise_alarm(struct application_run *run, const char *finding)
{
    const char *message = alarm_for(run, finding);

    if (is_alarmed(json_at(run->job->object, "status"))) /* only a new reason makes an event */
        status_announce(run->job, "Warning", REASON_STORED_RELEASE_CHANGED, message);
    application_status_set_condition(run, CONDITION_VERIFIED, "False",
                                     REASON_STORED_RELEASE_CHANGED, message);
    return application_status_publish(run);
}

/*
 * An alarm stands until the spec changes, so that a short interval does not hide it. A misnamed
 * Secret may be anybody's, and is left alone.
 */
void verified_condition_conclude(struct application_run *run)
{
    struct job *job = run->job;
    long since =
        json_integer(run->status, "conditions." CONDITION_VERIFIED ".observedGeneration", 0);

    if (run->misnamed)
        application_status_set_condition(
            run, CONDITION_VERIFIED, "False", REASON_STORED_RELEASE_CHANGED,
            alarm_for(run, text_format(job->arena, "the Secret %s has its labels",
                                       object_name(run->misnamed))));
    else if (!is_alarmed(run->status) || since < object_generation(job->object))
        application_status_set_condition(run, CONDITION_VERIFIED, "True",
                                         REASON_STORED_RELEASE_INTACT,
                                         "the stored release is what the operator stored");
}

bool verified_condition_has_verdict(const struct application_run *run)
{
    enum reason reason = condition_reason(json_at(run->status, "conditions." CONDITION_VERIFIED));
    return reason && reason != REASON_VERIFICATION_FAILED;
}

void verified_condition_put_off(struct application_run *run)
{
    if (!verified_condition_has_verdict(run))
        application_status_set_condition(run, CONDITION_VERIFIED, "Unknown",
                                         REASON_STORED_RELEASE_UNPROVEN,
                                         VERIFIED_CONDITION_UNPROVEN);
}

void verified_condition_report_failure(struct application_run *run)
{
    if (!verified_condition_has_verdict(run))
        application_status_set_condition(
            run, CONDITION_VERIFIED, "Unknown", REASON_VERIFICATION_FAILED,
            text_format(
                run->job->arena,
                "the stored release is left as it is, and checking it will be tried again: %s",
                run->job->error.text));
}
