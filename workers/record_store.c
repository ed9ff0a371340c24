/* An instance's record, between the model and the store. */
#include "workers/record_store.h"

#include "lib/model/api/names.h"

bool record_store_read(struct job *job, json_object *instance, enum freshness freshness,
                       struct record *record_r)
{
    struct address address = {object_namespace(instance),
                              part_name(job->arena, object_name(instance), PART_RECORD)};
    json_object *config_map;

    *record_r = (struct record){0};
    return store_read(job, KIND_CONFIG_MAP, address, freshness, &config_map) &&
           record_parse(job->arena, config_map, record_r, &job->error);
}

bool record_store_save(struct job *job, struct record *record)
{
    json_object *edited = record_print(job->arena, record), *written = record->object;

    if (!(object_uid(written) ? store_update(job, KIND_CONFIG_MAP, &written, edited)
                              : store_create(job, KIND_CONFIG_MAP, edited, &written)))
        return false;
    if (!written)
        return job_lost_race(job);
    json_put(edited, "metadata", json_at(written, "metadata"));
    record->object = edited;
    return true;
}

bool record_store_save_done(struct job *job, struct record *record)
{
    json_object *edited = record_print(job->arena, record), *written = record->object;

    if (!store_update_own(job, KIND_CONFIG_MAP, &written, edited))
        return false;
    /* Not the answer, whose other keys may be newer than the members and would be printed back. */
    record->object = edited;
    return true;
}
