/* Reading the state of a NextcloudInstance, and naming a new one. */
#include "lib/model/instance/instance.h"

#include "lib/base/digest.h"
#include "lib/base/embed.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include <stdlib.h>

EMBED_FILE(name_words, "conf/names.yaml");

bool instance_is_spare(json_object *instance)
{
    return text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_NO) &&
           !object_annotation(instance, ANNOTATION_TOKEN) && !object_is_terminating(instance);
}

bool instance_is_assigned(json_object *instance)
{
    /* The annotations say so even when somebody has changed the label. */
    return object_annotation(instance, ANNOTATION_CLAIM) && !instance_is_retained(instance);
}

bool instance_is_retained(json_object *instance)
{
    return text_equal(object_label(instance, LABEL_ASSIGNED), ASSIGNED_RETAINED);
}

bool instance_grace_ends(json_object *instance, time_t *end_r)
{
    return instance_is_retained(instance) &&
           timestamp_parse(object_annotation(instance, ANNOTATION_DELETE_AFTER), end_r);
}

bool instance_is_due_to_be_erased(json_object *instance)
{
    time_t end;
    return instance_grace_ends(instance, &end) && !object_annotation(instance, ANNOTATION_BIND_TO);
}

bool instance_is_ready(json_object *instance)
{
    return condition_is_true(object_condition(instance, "Ready")) &&
           json_integer(instance, "status.observedGeneration", -1) == object_generation(instance);
}

bool instance_has_foreign_data(json_object *instance)
{
    return condition_has_reason(object_condition(instance, "Configured"), REASON_VOLUME_IN_USE);
}

const char *instance_name_from_seed(struct arena *arena, const char *seed)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    json_object *words = embed_read_yaml(arena, name_words);
    json_object *adjectives = json_at(words, "adjectives"), *nouns = json_at(words, "nouns");
    unsigned long long dice = strtoull(text_copy(arena, digest_text(arena, seed), 16), NULL, 16);
    char suffix[7] = "";

    for (size_t i = 0; i < sizeof suffix - 1; i++, dice /= sizeof alphabet - 1)
        suffix[i] = alphabet[dice % (sizeof alphabet - 1)];
    return text_format(
        arena, "nc-%s-%s-%s",
        json_text(json_element(adjectives, dice % json_count(adjectives)), ""),
        json_text(json_element(nouns, dice / json_count(adjectives) % json_count(nouns)), ""),
        suffix);
}
