/* The order of a pass, and what each of its endings does to the conditions and the retries. */
#include "workers/helm/application/application.h"

#include <sys/param.h>

#include "lib/model/api/names.h"
#include "workers/status.h"
#include "workers/store.h"

#define SECONDS_BETWEEN_TRIES 2.0
#define SECONDS_BETWEEN_LOOKS 5.0 /* at a release that is another's */

static json_object *definition_of(struct job *job, json_object *installation)
{
    struct address name = {.name = json_text(installation, "spec.applicationRef.name")};
    return store_cached(job, KIND_APPLICATION_DEFINITION, name);
}

static struct pass begin(struct job *job)
{
    json_object *definition = definition_of(job, job->object);
    struct release release = {application_release(job->arena, job->object), APPLICATIONS_USER,
                              application_options(job->object, definition), .is_in_vault = true};

    return (struct pass){job, definition, pass_draft_status(job), release};
}

/* Returns false, with the job's error in a condition. A lost race is nobody's business. */
static bool report(struct pass *pass, const char *type, enum reason reason)
{
    if (pass->job->stale)
        return false;
    pass_set_condition(pass, type, "False", reason, pass->job->error.text);
    pass_publish(pass);
    return false;
}

/*
 * The namespace goes into the spec, as with Kubermatic: the CRD keeps it from changing, and a
 * backup keeps it. The finalizer says that the installation has begun. Success leaves the error as
 * it was.
 */
static bool record_namespace(struct pass *pass, bool begins)
{
    struct job *job = pass->job;
    json_object *edited = json_copy(job->arena, job->object);

    json_set(edited, "spec.namespace",
             application_namespace(job->arena, job->object, pass->definition));
    if (begins)
        object_set_finalizer(edited, APPLICATION_FINALIZER, true);
    return store_update(job, KIND_APPLICATION, &job->object, edited);
}

/* Also those that have recorded no namespace yet, so that two newcomers see each other. */
static json_object *wanting(struct job *job, const struct address *release)
{
    json_object *found = json_build(job->arena, "[]");

    json_each (namesake, store_linked(job, KIND_APPLICATION, LINK_RELEASE, release->name))
        if (text_equal(application_target(job->arena, namesake, definition_of(job, namesake)),
                       release->namespace))
            json_append(found, namesake);
    return found;
}

static bool has_been_kept(const struct pass *pass)
{
    return pass->kept.latest || pass->former_origin;
}

/* Once the vault has had the release, a label that anybody can set does not take it from us. */
static bool is_an_instances(const struct pass *pass)
{
    return history_label(&pass->shown, LABEL_RELEASED_BY) &&
           (!has_been_kept(pass) || store_cached(pass->job, KIND_INSTANCE, pass->release.address));
}

static bool check_release_is_free(struct pass *pass)
{
    struct job *job = pass->job;
    const struct address *address = &pass->release.address;
    const char *key = key_join(job->arena, address->namespace, address->name);
    json_object *rival = application_outranked_by(job->arena, job->object, wanting(job, address));

    if (!rival && !is_an_instances(pass))
        return true;
    job_again_after(job, SECONDS_BETWEEN_LOOKS);
    return refuse(&job->error, REASON_INSTALLATION_FAILED,
                  "the Helm release %s belongs to the %s %s; give this installation another name",
                  key, kinds[rival ? KIND_APPLICATION : KIND_INSTANCE].kind,
                  rival ? object_key(job->arena, rival) : key);
}

static bool let_go(struct job *job)
{
    json_object *edited = json_copy(job->arena, job->object);

    object_set_finalizer(edited, APPLICATION_FINALIZER, false);
    return store_update(job, KIND_APPLICATION, &job->object, edited);
}

/* Ends a pass that nothing but a change, or the interval, is to repeat. */
static bool settle(struct pass *pass)
{
    struct job *job = pass->job;
    const char *occasion = application_occasion(job->arena, job->object, pass->definition);

    json_put(pass->status, "observedInputs", json_string(job->arena, occasion));
    return pass_publish(pass);
}

static bool is_out_of_tries(const struct pass *pass)
{
    return pass->release.options.atomic &&
           application_failures(pass->job->object) >= APPLICATION_MAX_FAILURES;
}

static bool count_failure(struct pass *pass)
{
    struct job *job = pass->job;
    long failures = MIN(application_failures(job->object) + 1, APPLICATION_MAX_FAILURES);

    json_put(pass->status, "failures", json_build(job->arena, "%ld", failures));
    if (failures < APPLICATION_MAX_FAILURES) {
        job->error.reason = REASON_INSTALLATION_FAILED; /* the pace is ours, not the queue's */
        job_again_after(job, SECONDS_BETWEEN_TRIES);
        return report(pass, "Ready", REASON_INSTALLATION_FAILED);
    }
    error_add_context(&job->error, "Max number of retries was exceeded. Last error");
    pass_set_condition(pass, "Ready", "False", REASON_INSTALLATION_FAILED_RETRIES_EXCEEDED,
                       job->error.text);
    return settle(pass);
}

static bool retrieve(struct pass *pass)
{
    struct job *job = pass->job;
    json_object *version = application_version(job->object, pass->definition, &job->error);

    if (!version)
        return false;
    json_put(pass->status, "applicationVersion", version);
    if (pass_fetch_chart(pass, version))
        return true;
    struct error cause = job->error;
    if (!record_namespace(pass, false))
        job->error = cause; /* a later pass writes it; this is what a user must hear of */
    return false;
}

/* Recording the namespace makes a new generation, which the condition must name. */
static void confirm_retrieval(struct pass *pass)
{
    pass_set_condition(pass, "ManifestsRetrieved", "True", REASON_DOWNLOAD_SOURCE_SUCCESSFUL,
                       "application's source successfully downloaded");
}

static bool acquire_release(struct pass *pass)
{
    bool begins = check_release_is_free(pass) && pass_choose_values(pass);
    bool is_recorded = record_namespace(pass, begins);

    confirm_retrieval(pass);
    return is_recorded && begins;
}

/* Whether the last pass ran to its end, and nothing calls for another. */
static bool is_at_rest(const struct pass *pass)
{
    struct job *job = pass->job;

    return !object_is_terminating(job->object) &&
           (application_interval(job->object, pass->definition) == 0 || is_out_of_tries(pass)) &&
           text_equal(json_text(job->object, "status.observedInputs"),
                      application_occasion(job->arena, job->object, pass->definition));
}

/* If only its proof was being sought, a release stays at rest: the retry must upgrade nothing. */
static bool report_download(struct pass *pass)
{
    struct job *job = pass->job;

    if (job->stale || !is_at_rest(pass))
        return report(pass, "ManifestsRetrieved", REASON_DOWNLOAD_SOURCE_FAILED);
    pass_set_condition(pass, "ManifestsRetrieved", "False", REASON_DOWNLOAD_SOURCE_FAILED,
                       job->error.text);
    settle(pass);
    return false;
}

/* Once an alarm is raised, the release is at rest no more. */
static bool prove_at_rest(struct pass *pass, bool *is_done_r)
{
    if (pass_choose_values(pass) && pass_verify_at_rest(pass, is_done_r))
        return true;
    if (!pass->job->stale && is_at_rest(pass)) {
        confirm_retrieval(pass);
        pass_report_failed_proof(pass);
        settle(pass);
    }
    return false;
}

static bool converge(struct pass *pass)
{
    struct job *job = pass->job;
    bool is_done = false;

    if (!retrieve(pass))
        return report_download(pass);
    pass->release.address.namespace = application_target(job->arena, job->object, pass->definition);
    if (!pass_read_release(pass) || (is_at_rest(pass) && !prove_at_rest(pass, &is_done)))
        return false;
    /* An attempt that was cut off is not the last one, whatever the count. */
    if (is_done || (is_out_of_tries(pass) && !history_is_unfinished(&pass->history))) {
        pass_put_off_proof(pass);
        confirm_retrieval(pass);
        return settle(pass);
    }
    if (!acquire_release(pass) || !pass_install(pass))
        return pass->helm_gave_up && pass->release.options.atomic
                   ? count_failure(pass)
                   : report(pass, "Ready", REASON_INSTALLATION_FAILED);

    double interval = application_interval(job->object, pass->definition);
    if (interval > 0)
        job_again_after(job, interval);
    json_put(pass->status, "failures", NULL);
    if (pass->unknown_fields)
        pass_set_condition(pass, "Ready", "False", REASON_INSTALLATION_FAILED,
                           release_blame_fields(job->arena, pass->unknown_fields));
    else
        pass_set_condition(pass, "Ready", "True", REASON_INSTALLATION_SUCCESSFUL,
                           "application successfully installed or upgraded");
    return settle(pass);
}

/* Deleting the CRD deletes every installation, and nobody means the applications by that. */
static bool tear_down(struct pass *pass)
{
    struct job *job = pass->job;
    struct address name = {.name = "applicationinstallations." APPLICATION_GROUP};
    json_object *crd;

    if (!object_has_finalizer(job->object, APPLICATION_FINALIZER))
        return true;
    if (!store_read(job, KIND_CRD, name, LIVE, &crd))
        return report(pass, "Ready", REASON_UNINSTALL_FAILED);
    if (object_is_terminating(crd) || !pass->release.address.namespace)
        return let_go(job);
    if (!pass_read_release(pass))
        return report(pass, "Ready", REASON_UNINSTALL_FAILED);
    if (!check_release_is_free(pass))
        return let_go(job);
    bool exists = has_been_kept(pass) || pass->shown.latest;
    if (!pass_uninstall(pass))
        return report(pass, "Ready", REASON_UNINSTALL_FAILED);
    if (exists)
        status_announce(job, "Normal", REASON_UNINSTALLED, "its Helm release has been removed");
    return let_go(job);
}

static bool is_settled(const struct pass *pass)
{
    return is_at_rest(pass) && pass_has_verdict(pass);
}

bool application_job(struct job *job)
{
    struct pass pass = begin(job);
    json_object *live;

    if (is_settled(&pass))
        return true;
    if (!store_read(job, KIND_APPLICATION, object_address(job->object), LIVE, &live))
        return false;
    if (!live)
        return true;
    job->object = live;
    pass = begin(job);
    if (is_settled(&pass))
        return true;
    return object_is_terminating(job->object) ? tear_down(&pass) : converge(&pass);
}

/* The annotation remembers what was said, so that a restart says nothing. */
bool definition_job(struct job *job)
{
    const char *idle = definition_idle_fields(job->arena, job->object);
    json_object *edited = json_copy(job->arena, job->object);
    bool is_news = idle && !text_equal(idle, object_annotation(edited, ANNOTATION_NOT_ACTED_ON));

    object_set_annotation(edited, ANNOTATION_NOT_ACTED_ON, idle);
    if (!store_update(job, KIND_APPLICATION_DEFINITION, &job->object, edited))
        return false;
    if (is_news)
        status_announce(job, "Warning", REASON_NOT_ACTED_ON,
                        text_format(job->arena,
                                    "%s: nothing is installed automatically; create an "
                                    "ApplicationInstallation",
                                    idle));
    return true;
}
