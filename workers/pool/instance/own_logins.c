/* From the choice of Secrets to their locks, the record and the condition LoginShared. */
#include "workers/pool/instance/own_logins.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/pool/pool_template.h"
#include "workers/pool/instance/login_choice.h"
#include "workers/pool/login_ledger.h"
#include "workers/status.h"

/* Nothing wakes an instance when a neighbour gives up the login that they have in common. */
#define RECHECK_SECONDS 300.0

static struct login_layers layers_of(struct instance_run *run)
{
    return (struct login_layers){run->effective, json_at(run->instance, "spec"),
                                 json_at(pool_template_of(run->arena, run->instance), "spec"),
                                 json_at(run->claim, "spec")};
}

static struct address s3_copy(struct instance_run *run)
{
    return part_address(run->arena, run->instance, PART_COPY("s3"));
}

/* From here on, the effective spec names the Secret as if a person had. */
static void read_from(struct instance_run *run, const char *purpose, struct address secret)
{
    json_put(json_member(run->effective, purpose), "credentialsSecret",
             json_string(run->arena, secret.name));
    json_put(run->chosen_secrets, purpose,
             json_string(run->arena, key_join(run->arena, secret.namespace, secret.name)));
}

static bool choose(struct instance_run *run, const struct login_layers *layers, const char *purpose)
{
    struct login_choice choice;

    if (!login_choice_make(run, layers, purpose, &choice))
        return false;
    if (choice.what == LOGIN_AWAITED)
        read_from(run, purpose, s3_copy(run));
    if (choice.what != LOGIN_OWN)
        return true;
    read_from(run, purpose,
              (struct address){json_text(run->job->config, "namespace"), choice.name});
    json_put(run->own_logins, purpose,
             json_build(run->arena, "{secret: %s, selector: %p, spare: %s}", choice.name,
                        login_stock_selector(run->effective, purpose),
                        instance_is_spare(run->instance) ? object_uid(run->instance) : NULL));
    return true;
}

bool own_logins_choose(struct instance_run *run)
{
    struct arena *arena = run->arena;
    struct login_sharing_facts facts = {layers_of(run), run->instance, run->job->config,
                                        &run->record};

    run->own_logins = json_build(arena, "{}");
    run->chosen_secrets = json_build(arena, "{}");
    for (const char *const *purpose = STOCK_PURPOSES; *purpose; purpose++)
        if (!choose(run, &facts.layers, *purpose))
            return false;
    facts.has_own_s3_key = json_at(run->chosen_secrets, "s3");
    if (!login_sharing_check(arena, &facts, &run->shared_login, &run->job->error))
        return false;
    run->record.shared_logins = login_sharing_note(arena, &facts.layers);
    if (facts.has_own_s3_key && !json_at(run->own_logins, "s3"))
        run->shared_login = text_format(
            arena,
            "it keeps its earlier S3 key, since its files lie in that bucket; create a Secret for "
            "the same bucket and prefix, with the annotation " ANNOTATION_BIND_TO "=%s",
            object_key(arena, run->instance));
    return true;
}

static const char *access_key(struct instance_run *run)
{
    return json_text(run->secrets.credentials, "s3.accessKey");
}

static bool check_key(struct instance_run *run, bool has_it_already)
{
    struct key_use key = login_ledger_key(run->job, access_key(run));

    run->key_is_shared = login_stock_key_is_shared(&key, run->instance);
    if (!run->key_is_shared)
        return true;
    job_again_after(run->job, RECHECK_SECONDS);
    run->shared_login = text_format(
        run->arena, "its Secret %s has the accessKey of another instance; give it a key of its own",
        json_text(run->chosen_secrets, "s3"));
    return has_it_already || refuse(&run->job->error, REASON_LOGIN_SHARED, "%s", run->shared_login);
}

/* People have written each Secret for one instance, so this is told and not refused. */
static void look_at_database(struct instance_run *run)
{
    json_object *copy = store_cached(
        run->job, KIND_SECRET, part_address(run->arena, run->instance, PART_COPY("database")));
    long holders = 0;

    if (json_text(copy, "keyDigest"))
        store_newest(run->job, KIND_SECRET, LINK_LOGIN, json_text(copy, "keyDigest"), 0, &holders);
    if (holders < 2)
        return;
    job_again_after(run->job, RECHECK_SECONDS);
    run->shared_login = text_or(run->shared_login,
                                "spec.database.credentialsSecret has the server, user and password "
                                "of another instance; give each database a user of its own");
}

bool own_logins_check(struct instance_run *run)
{
    struct arena *arena = run->arena;
    json_object *secret = run->secrets.s3_secret;

    if (json_at(run->secrets.credentials, "database"))
        look_at_database(run);
    if (!secret)
        return true;
    struct login_layers layers = layers_of(run);
    json_object *copy = store_cached(run->job, KIND_SECRET, s3_copy(run));
    struct object_prefix_facts facts = {
        .instance = run->instance,
        .secret = secret,
        .is_fixed = object_prefix_is_fixed(run->instance, &run->record, run->installed),
        .is_shared = !json_at(run->chosen_secrets, "s3") &&
                     !text_equal(object_name(secret), s3_copy(run).name) &&
                     login_sharing_is_hosts(&layers, SHARED_S3_FIELD),
        .has_old_key =
            text_equal(json_text(copy, "keyDigest"), kind_digest_s3_key(arena, access_key(run))),
    };

    return (!json_at(run->own_logins, "s3") || check_key(run, facts.has_old_key)) &&
           object_prefix_settle(arena, &facts, &run->record,
                                json_at(run->secrets.credentials, "s3"), &run->job->error);
}

/* The key comes first, so that of two Secrets with one key, the loser has locked nothing. */
bool own_logins_take(struct instance_run *run)
{
    struct job *job = run->job;
    bool held = true;

    if (json_count(run->own_logins) == 0)
        return true;
    if (json_at(run->own_logins, "s3") && !login_ledger_take_key(job, access_key(run), &held))
        return false;
    if (!held && !run->key_is_shared && !login_sharing_is_allowed(job->config))
        return job_lost_race(job);
    json_each_member (login, run->own_logins) {
        if (!login_ledger_take(job, json_text(login.value, "secret"), &held))
            return false;
        if (!held)
            return job_lost_race(job);
    }
    /* What it no longer uses stays noted, in case the spec comes back to it. */
    run->record.logins = json_merge(run->arena, NULL, run->record.logins);
    json_each_member (login, run->own_logins)
        json_put(run->record.logins, login.key, login.value);
    return true;
}

bool own_logins_mark(struct instance_run *run)
{
    json_each_member (login, run->own_logins)
        if (!login_ledger_mark(run->job, json_text(login.value, "secret"),
                               !instance_is_spare(run->instance)))
            return false;
    return true;
}

void own_logins_report(struct instance_run *run, bool has_rolled_out)
{
    if (login_sharing_is_allowed(run->job->config) || (!run->shared_login && has_rolled_out))
        status_remove_condition(run->status, "LoginShared");
    else if (run->shared_login)
        status_set_condition(run->job, run->status, "LoginShared", "True", REASON_LOGIN_SHARED,
                             run->shared_login);
}
