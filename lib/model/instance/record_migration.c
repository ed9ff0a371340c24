/* From format 1 to format 2. */
#include "lib/model/instance/record_migration.h"
#include "lib/model/instance/changes.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/host.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/spec.h"

static void add_layers(struct arena *arena, struct record *record, json_object *instance)
{
    const char *revision = json_text(
        json_member(record->released.revisions, changes_name_profile(arena, instance)), "");
    bool had_profile = revision && !text_starts_with(revision, "built-in/");

    record->layers = json_build(arena, "{profile: %s, fields: {}}",
                                had_profile ? spec_profile_name(json_at(instance, "spec")) : NULL);
}

static const char *host_served_plainly(const struct migration_facts *facts)
{
    const char *url = json_text(facts->instance, "status.url");

    if (text_starts_with(url, "http://"))
        return url + strlen("http://");
    return json_at(facts->ingress, "spec.tls") ? NULL : host_of_ingress(facts->ingress);
}

static bool has_every_key(json_object *whole, json_object *part)
{
    json_each_member (member, part)
        if (member.value && !has_every_key(json_member(whole, member.key), member.value))
            return false;
    return whole && json_count(whole) >= json_count(part);
}

/* Format 1 joined the user's lists and hook to its own, and took all else as it was given. */
static bool has_taken(json_object *values, json_object *given)
{
    size_t count = json_count(given);
    const char *text = json_text(given, ""), *taken = json_text(values, "");

    if (!given)
        return true;
    if (json_object_is_type(given, json_type_object)) {
        json_each_member (member, given)
            if (!has_taken(json_member(values, member.key), member.value))
                return false;
        return true;
    }
    if (json_object_is_type(given, json_type_array) && json_count(values) >= count) {
        size_t before = json_count(values) - count;
        for (size_t i = 0; i < count; i++)
            if (!json_equal(json_element(values, before + i), json_element(given, i)))
                return false;
        return true;
    }
    if (text && text_starts_with(taken, "#!"))
        return strstr(taken, text_starts_with(text, "#!") ? text + strcspn(text, "\n") : text);
    return json_equal(values, given);
}

static json_object *what_a_spec_decides(struct arena *arena, const struct release_content *content)
{
    return json_build(
        arena, "[%s, %p, %p, %p]", content->chart_version, content->reconcile,
        json_pick(arena, content->values, TEXTS("image", "resources", "replicaCount")),
        json_find(json_at(content->values, "nextcloud.extraEnv"), "name", "REDIS_HOST"));
}

/* Today's builder adds much that format 1's did not, which says nothing of the inputs. */
static bool has_same_inputs(struct arena *arena, json_object *effective,
                            const struct release_content *stored,
                            const struct release_content *built)
{
    return json_equal(what_a_spec_decides(arena, stored), what_a_spec_decides(arena, built)) &&
           has_taken(stored->values, json_at(effective, "helm.values")) &&
           has_every_key(built->values, stored->values);
}

/*
 * Format 1 has no digest of the release's inputs, but it has that of the Secrets. The spec, the
 * profile or the pin may have changed since. Then no digest is noted, so that the change stays
 * pending, and this is tried again until the change is released or taken back.
 */
static void add_inputs(struct arena *arena, struct record *record,
                       const struct migration_facts *facts)
{
    struct release_inputs *released = &record->released;
    json_object *annotations = json_at(record->release.values, "podAnnotations");
    struct error reported_by_the_pass;
    struct release_facts then = {
        .instance = facts->instance,
        .effective = spec_resolve(arena, json_at(facts->instance, "spec"), facts->profile,
                                  &reported_by_the_pass),
        .profile = facts->profile,
        .record = record,
        .pin = &record->pin,
        .credentials = json_text(json_member(annotations, ANNOTATION_CREDENTIALS), ""),
    };

    if (!released->digest || !then.effective)
        return;
    struct release_plan plan = release_plan_make(arena, &then);
    bool untouched = text_equal(released->own_digest, plan.inputs.own_digest) &&
                     json_contains(released->revisions, plan.inputs.revisions);
    if (untouched || has_same_inputs(arena, then.effective, &record->release, &plan.content)) {
        released->inputs_digest = plan.inputs.inputs_digest;
        released->own_digest = plan.inputs.own_digest;
        released->figures_digest = plan.inputs.figures_digest;
        released->would_build = plan.inputs.digest;
    }
}

bool record_migration_is_due(const struct record *record)
{
    return record->format < RECORD_FORMAT ||
           (record->released.digest && !record->released.inputs_digest);
}

void record_migration_apply(struct arena *arena, struct record *record,
                            const struct migration_facts *facts)
{
    if (!record->layers) {
        add_layers(arena, record, facts->instance);
        record->plain_http_host = host_served_plainly(facts);
    }
    add_inputs(arena, record, facts);
    record->format = RECORD_FORMAT;
}
