/* An instance's Secrets: those that we generate, and our copies of those that its spec names. */
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/reference.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"
#include "workers/pool/instance/instance.h"
#include "workers/pool/namespaces.h"

static const char *copy_part(struct pass *pass, json_object *reference)
{
    return text_format(pass->arena, PART_COPY("%s"), json_text(reference, "purpose"));
}

/* A spec that a claim has since dropped may name the template's Secret with the tenant's bucket. */
static bool is_from_template(struct pass *pass, json_object *reference, json_object *template)
{
    return reference_is_in(reference, json_at(template, "spec")) &&
           (!text_equal(json_text(reference, "purpose"), "s3") ||
            json_equal(json_at(pass->instance, "spec.s3.bucket"),
                       json_at(template, "spec.s3.bucket")));
}

/*
 * In a shared namespace people can write a template themselves, which must not open the operator's
 * Secrets to them. There it counts if the pool has it too, or had it at an earlier pass.
 */
static bool template_is_credible(struct pass *pass, json_object *reference, bool *credible_r)
{
    struct job *job = pass->job;
    struct address name = {.name = text_or(object_label(pass->instance, LABEL_POOL), "")};
    const char *key =
        key_join(pass->arena, json_text(job->config, "namespace"), json_text(reference, "name"));
    json_object *namespace, *pool;

    if (!namespaces_read(job, pass->instance, CACHE_OR_LIVE, &namespace))
        return false;
    *credible_r = namespace_is_own(namespace, pass->instance) ||
                  json_find(json_at(pass->instance, "status.dependencies.secrets"), "", key);
    if (*credible_r)
        return true;
    if (!store_read(job, KIND_POOL, name, LIVE, &pool))
        return false;
    *credible_r = reference_is_in(reference, json_at(pool, "spec.template.spec"));
    return true;
}

void secrets_keep_proof(struct pass *pass)
{
    json_each (key, json_at(pass->instance, "status.dependencies.secrets")) {
        struct address secret = key_split(pass->arena, json_text(key, ""));
        if (text_equal(secret.namespace, json_text(pass->job->config, "namespace")))
            pass_depend_on(pass, "secrets", secret);
    }
}

/*
 * A reference means the namespace of the object that wrote it. An instance's spec is a merge, so
 * that is found by asking the layers themselves. NULL means that none of them can be asked, as for
 * a retained instance, and our copy has to do.
 */
static bool find_home(struct pass *pass, json_object *reference, const char **namespace_r)
{
    const char *operators = json_text(pass->job->config, "namespace");
    json_object *template = pool_template_of(pass->arena, pass->instance);
    bool genuine, credible = false;

    *namespace_r = NULL;
    if (!reference_is_in(reference, json_at(pass->instance, "spec"))) {
        *namespace_r = operators; /* the profile's */
        return true;
    }
    if (!template && !object_annotation(pass->instance, ANNOTATION_CLAIM)) {
        *namespace_r = object_namespace(pass->instance);
        return true;
    }
    if (!namespaces_vouch_for(pass->job, pass->instance, &genuine))
        return false;
    if (genuine && reference_is_in(reference, json_at(pass->claim, "spec")))
        *namespace_r = object_namespace(pass->claim);
    else if (genuine && !instance_is_retained(pass->instance) &&
             is_from_template(pass, reference, template) &&
             !template_is_credible(pass, reference, &credible))
        return false;
    if (credible)
        *namespace_r = operators;
    return true;
}

static bool read_one(struct pass *pass, json_object *reference)
{
    struct job *job = pass->job;
    const char *purpose = json_text(reference, "purpose");
    struct address source = {.name = json_text(reference, "name")};
    json_object *secret;

    if (!find_home(pass, reference, &source.namespace))
        return false;
    if (!source.namespace)
        source = part_address(pass->arena, pass->instance, copy_part(pass, reference));
    const char *key = key_join(pass->arena, source.namespace, source.name);
    pass_depend_on(pass, "secrets", source);
    if (!store_read(job, KIND_ANY_SECRET, source, LIVE_FULL, &secret))
        return false;
    if (!secret)
        return refuse(&job->error, REASON_SECRET_NOT_FOUND,
                      "spec.%s names the Secret %s, which does not exist; create it there",
                      json_text(reference, "field"), key);

    json_object *values =
        reference_values(pass->arena, reference, pass->effective, secret, &job->error);
    json_put(pass->credentials, purpose, values);
    if (text_is_among(purpose, PURPOSES_READ_AT_START))
        json_put(pass->inputs, text_format(pass->arena, "Secret %s", key),
                 json_at(secret, "metadata.resourceVersion"));
    return values;
}

bool secrets_read(struct pass *pass)
{
    bool from_claim = false;

    pass->references = reference_list(pass->arena, pass->effective);
    pass->credentials = json_build(pass->arena, "{}");
    pass->inputs = json_build(pass->arena, "{}");
    json_each (reference, pass->references) {
        if (!read_one(pass, reference))
            return false;
        from_claim |= reference_is_in(reference, json_at(pass->claim, "spec"));
    }
    /* If the claim is gone, its namespace may be another tenant's by now. */
    if (from_claim && !store_confirm(pass->job, KIND_CLAIM, pass->claim))
        return false;

    return pass->installed ||
           !text_starts_with(json_text(pass->credentials, "database.password"), "-") ||
           refuse(&pass->job->error, REASON_SECRET_INVALID,
                  "the password in spec.database.credentialsSecret starts with a dash, which "
                  "Nextcloud's install takes for an option; use another");
}

/* `had_one` says that data may depend on an earlier password, which a new one would not open. */
static bool generate(struct pass *pass, const char *part, bool had_one, json_object **secret_r)
{
    if (!pass_read_part(pass, KIND_SECRET, part, secret_r))
        return false;
    if (*secret_r)
        return true;
    if (had_one)
        return refuse(&pass->job->error, REASON_SECRET_LOST,
                      "the generated Secret %s is gone; restore it from a backup",
                      part_address(pass->arena, pass->instance, part).name);
    return store_create(pass->job, KIND_SECRET,
                        part_generated_secret(pass->arena, pass->instance, part), secret_r) &&
           (*secret_r || job_lost_race(pass->job));
}

/* Without a record, a volume under our name holds data that we know nothing of. */
static bool check_no_volumes(struct pass *pass)
{
    static const char *const volumes[] = {PART_VOLUME, PART_POSTGRESQL};

    array_each (part, volumes) {
        json_object *volume;
        if (!pass_read_part(pass, KIND_VOLUME_CLAIM, *part, &volume))
            return false;
        if (volume)
            return refuse(&pass->job->error, REASON_RECORD_LOST,
                          "the volume claim %s exists but the ConfigMap %s-" PART_RECORD
                          " does not; restore that from a backup",
                          object_name(volume), object_name(pass->instance));
    }
    return true;
}

bool secrets_generate(struct pass *pass)
{
    json_object *images = record_get(pass->arena, pass->record, "images"), *secret;

    return (pass->record || check_no_volumes(pass)) &&
           generate(pass, PART_INITIAL_ADMIN, pass->record, &pass->initial_admin) &&
           (!json_flag(pass->effective, "database.managed", false) ||
            generate(pass, PART_POSTGRESQL, json_at(images, PART_POSTGRESQL), &secret)) &&
           (!pass_has_managed_redis(pass) ||
            generate(pass, PART_REDIS, json_at(images, PART_REDIS), &secret));
}

bool secrets_copy(struct pass *pass)
{
    /* Cron jobs and any new pod would read a change that is waiting for its turn, or is halted. */
    bool keep_old = pass->release_held_back && record_get(pass->arena, pass->record, "released");

    json_each (reference, pass->references) {
        const char *purpose = json_text(reference, "purpose");
        if (keep_old && text_is_among(purpose, PURPOSES_READ_AT_START))
            continue;
        json_object *copy = part_secret(pass->arena, pass->instance, copy_part(pass, reference),
                                        json_member(pass->credentials, purpose));
        json_put(copy, "type", json_string(pass->arena, reference_secret_type(reference)));
        if (!store_ensure(pass->job, KIND_SECRET, copy))
            return false;
    }
    return true;
}

const char *secrets_digest(struct pass *pass, json_object *values)
{
    const char *salt = object_annotation(pass->initial_admin, ANNOTATION_SALT);
    return json_digest(pass->arena, json_build(pass->arena, "[%s, %p]", salt, values));
}
