/* Reading a Secret so that a new operator, which reads more of it, moves and restarts nothing. */
#include "workers/pool/instance/secret_values.h"

#include "lib/model/instance/changes.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/servers/server_login.h"

const char *secret_values_input(struct arena *arena, json_object *secret)
{
    return changes_name_secret(arena, object_key(arena, secret));
}

static json_object *values_without(const struct secret_reader *reader, json_object *reference,
                                   json_object *secret, json_object *keys, struct error *error)
{
    struct arena *arena = reader->job->arena;
    json_object *rest = json_copy(arena, secret);

    json_each (key, keys)
        json_put(json_at(rest, "data"), json_text(key, ""), NULL);
    json_object *values = reference_values(arena, reference, reader->effective, rest, error);
    json_each (key, values ? keys : NULL)
        json_put(values, json_text(key, ""), NULL);
    return values;
}

static const char *digest_of_keys(struct arena *arena, json_object *secret, json_object *keys)
{
    json_object *data = json_build(arena, "{}");

    json_each (key, keys)
        json_put(data, json_text(key, ""),
                 json_member(json_at(secret, "data"), json_text(key, "")));
    return json_digest(arena, data);
}

/* Keys that the copy's writer has passed over take effect when something in the Secret changes. */
static json_object *values_in_force(const struct secret_reader *reader, json_object *reference,
                                    json_object *secret, const char **passed_over_r)
{
    struct job *job = reader->job;
    struct arena *arena = job->arena;
    const char *part = reference_copy_part(arena, reference);
    struct address address = part_address(arena, reader->instance, part);
    json_object *copy = NULL;

    /* Without its claim, an instance has only the copy. */
    if (text_equal(object_key(arena, secret), key_join(arena, address.namespace, address.name))) {
        *passed_over_r = object_annotation(secret, ANNOTATION_PASSED_OVER);
        return values_without(reader, reference, secret,
                              reference_keys_unknown_to(arena, reference, secret, secret),
                              &job->error);
    }
    *passed_over_r = "none";
    const char *noted =
        object_annotation(store_cached(job, KIND_SECRET, address), ANNOTATION_PASSED_OVER);
    if (!text_equal(noted, "none") && reader->record->released.digest &&
        json_count(reference_keys_unknown_to(arena, reference, secret, NULL)) > 0 &&
        !store_read(job, KIND_SECRET, address, LIVE_FULL, &copy))
        return NULL;

    json_object *keys = reference_keys_unknown_to(arena, reference, secret, copy);
    noted = object_annotation(copy, ANNOTATION_PASSED_OVER);
    if (copy && json_count(keys) > 0) {
        json_object *rest = values_without(reader, reference, secret, keys, &job->error);
        *passed_over_r = digest_of_keys(arena, secret, keys);
        if (rest && text_equal(text_or(noted, *passed_over_r), *passed_over_r) &&
            json_equal(json_at(part_new_secret(arena, reader->instance, part, rest), "data"),
                       json_at(copy, "data")))
            return rest;
    }
    *passed_over_r = "none";
    return reference_values(arena, reference, reader->effective, secret, &job->error);
}

json_object *secret_values_take(const struct secret_reader *reader, json_object *reference,
                                json_object *secret, const char **passed_over_r)
{
    struct arena *arena = reader->job->arena;
    json_object *values = values_in_force(reader, reference, secret, passed_over_r);

    if (!values || !text_equal(json_text(reference, "purpose"), "database") ||
        text_equal(object_namespace(secret), object_namespace(reader->instance)))
        return values;
    /* Data that lies at the name as it is written stays there. */
    if (release_plan_never_had_pods(reader->record, reader->installed) ||
        !placement_has_database(reader->record->placement, values))
        server_login_qualify(arena, values, object_namespace(secret));
    return values;
}
