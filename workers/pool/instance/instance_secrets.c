/* An instance's Secrets: those that we generate, and our copies of those that its spec names. */
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/reference.h"
#include "workers/pool/instance/instance.h"
#include "workers/pool/instance/secret_sources.h"

void secrets_keep_proof(struct pass *pass)
{
    json_each (key, json_at(pass->instance, "status.dependencies.secrets")) {
        struct address secret = key_split(pass->arena, json_text(key, ""));
        if (text_equal(secret.namespace, json_text(pass->job->config, "namespace")))
            pass_depend_on(pass, "secrets", secret);
    }
}

bool secrets_read(struct pass *pass)
{
    struct secret_request request = {pass->job, pass->instance, pass->effective, pass->claim,
                                     pass->installed};
    struct secret_sources sources;
    bool all_read = secret_sources_read(&request, &sources);

    json_each (key, sources.keys)
        pass_depend_on(pass, "secrets", key_split(pass->arena, json_text(key, "")));
    pass->references = sources.references;
    pass->credentials = sources.credentials;
    pass->inputs = sources.revisions;
    return all_read;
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
        json_object *copy =
            part_secret(pass->arena, pass->instance, reference_copy_part(pass->arena, reference),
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
