/* Reading a Secret so that a new operator, which reads more of it, moves and restarts nothing. */
#include "workers/pool/instance/secret_values.h"

#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/servers/server_login.h"

const char *secret_values_input(struct arena *arena, json_object *secret)
{
    return text_format(arena, "Secret %s", object_key(arena, secret));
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

/* A key that the release's operator passed over takes effect when the Secret is next written. */
static json_object *values_in_force(const struct secret_reader *reader, json_object *reference,
                                    json_object *secret)
{
    struct job *job = reader->job;
    struct arena *arena = job->arena;
    json_object *all = reference_values(arena, reference, reader->effective, secret, &job->error);
    json_object *released =
        json_member(reader->record->released.revisions, secret_values_input(arena, secret));
    json_object *copy;
    struct error known_already;

    if (!released || !json_equal(released, json_at(secret, "metadata.resourceVersion")) ||
        json_equal(all, values_without(reader, reference, secret,
                                       reference_keys_unknown_to(arena, reference, secret, NULL),
                                       &known_already)))
        return all;
    struct address address =
        part_address(arena, reader->instance, reference_copy_part(arena, reference));
    if (!store_read(job, KIND_SECRET, address, LIVE_FULL, &copy))
        return NULL;
    return copy ? values_without(reader, reference, secret,
                                 reference_keys_unknown_to(arena, reference, secret, copy),
                                 &job->error)
                : all;
}

json_object *secret_values_take(const struct secret_reader *reader, json_object *reference,
                                json_object *secret)
{
    struct arena *arena = reader->job->arena;
    json_object *values = values_in_force(reader, reference, secret);

    if (!values || !text_equal(json_text(reference, "purpose"), "database") ||
        text_equal(object_namespace(secret), object_namespace(reader->instance)))
        return values;
    /* Data that lies at the name as it is written stays there. */
    if (release_plan_never_had_pods(reader->record, reader->installed) ||
        !placement_has_database(reader->record->placement, values))
        server_login_qualify(arena, values, object_namespace(secret));
    return values;
}
