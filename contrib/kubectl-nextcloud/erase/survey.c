/* The reads behind tenant.c and inventory.c. */
#include "contrib/kubectl-nextcloud/erase/survey.h"

#include "contrib/kubectl-nextcloud/erase/inventory.h"
#include "contrib/kubectl-nextcloud/erase/journal.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/model/api/names.h"

#define SNAPSHOTS_PATH "/apis/snapshot.storage.k8s.io/v1/namespaces/%s/volumesnapshots"

/* Whether to go on after a read that has failed. */
static bool note_gap(struct erasure *erasure, const char *kind, const char *namespace)
{
    struct session *session = erasure->session;

    if (!session_was_refused(session))
        return false;
    place_add(erasure->places,
              place_unknown(erasure->arena, kind, key_join(erasure->arena, namespace, "*"),
                            "you may not list them"));
    return true;
}

/* Without the right to list all, the instances are those of the namespace and the claim's own. */
static json_object *list_instances(struct erasure *erasure, json_object *claim)
{
    struct session *session = erasure->session;
    json_object *instances = session_list(session, KIND_INSTANCE, NULL, NULL);

    if (instances || !session_was_refused(session))
        return instances;
    instances = session_list(session, KIND_INSTANCE, erasure->address.namespace, NULL);
    if (!instances || (!claim && json_find(instances, "metadata.name", erasure->address.name)) ||
        text_starts_with(session->options.name, "nci/"))
        return instances;
    place_add(erasure->places,
              place_unknown(erasure->arena, kinds[KIND_INSTANCE].kind, "*",
                            "you may not list them, and some may be retained under this name"));
    struct address address = claim ? subject_instance_address(claim) : (struct address){0};
    if (!address.name || text_equal(address.namespace, erasure->address.namespace))
        return instances;
    json_object *instance = session_get(session, KIND_INSTANCE, address);
    if (instance)
        json_append(instances, instance);
    return instance || session_found_nothing(session) ? instances : NULL;
}

bool survey_find_tenant(struct erasure *erasure, struct tenant *tenant_r)
{
    struct session *session = erasure->session;
    struct arena *arena = erasure->arena;
    struct tenant_facts facts = {session->options.name, session->namespace,
                                 session_list(session, KIND_CLAIM, session->namespace, NULL),
                                 .earlier = erasure->instances};

    if (!facts.claims)
        return false;
    facts.instances =
        list_instances(erasure, json_find(facts.claims, "metadata.name", erasure->address.name));
    if (!facts.instances)
        return false;
    if (tenant_choose(arena, &facts, tenant_r, &session->error))
        return true;
    struct address journal = journal_address(erasure);
    return erasure->is_resumed &&
           fail_within(&session->error, "cannot go on with the list in the Secret %s",
                       key_join(arena, journal.namespace, journal.name));
}

static bool read_if_allowed(struct erasure *erasure, enum kind kind, struct address address,
                            json_object **object_r)
{
    struct session *session = erasure->session;

    *object_r = session_get(session, kind, address);
    return *object_r || session_found_nothing(session) || session_was_refused(session);
}

static bool read_parts(struct erasure *erasure, struct surroundings *around)
{
    const struct {
        enum kind kind;
        json_object **list;
    } parts[] = {{KIND_VOLUME_CLAIM, &around->volume_claims},
                 {KIND_SECRET, &around->secrets},
                 {KIND_CONFIG_MAP, &around->config_maps}};
    const char *label =
        text_format(erasure->arena, LABEL_INSTANCE "=%s", object_name(around->instance));

    array_each (part, parts) {
        *part->list =
            session_list(erasure->session, part->kind, object_namespace(around->instance), label);
        if (!*part->list)
            return false;
    }
    return true;
}

static bool survey_instance(struct erasure *erasure, struct surroundings *around)
{
    struct session *session = erasure->session;
    struct arena *arena = erasure->arena;
    struct address address = object_address(around->instance);
    struct address owner = key_split(arena, tenant_owner_of(arena, around->instance));
    struct address login = {owner.namespace, part_name(arena, address.name, PART_TENANT_ADMIN)};
    const char *key = object_key(arena, around->instance);

    around->snapshots = session_list_at(
        session, text_format(arena, SNAPSHOTS_PATH, text_for_url(arena, address.namespace)), NULL,
        NULL);
    if (!(around->snapshots || session_found_nothing(session) ||
          note_gap(erasure, "VolumeSnapshot", address.namespace)) ||
        !read_parts(erasure, around) ||
        !read_if_allowed(erasure, KIND_NAMESPACE, (struct address){.name = address.namespace},
                         &around->namespace) ||
        !read_if_allowed(erasure, KIND_SECRET, login, &around->login))
        return false;
    inventory_of_instance(arena, around, erasure->places, erasure->stores);
    if (!json_find(erasure->instances, "", key))
        json_append(erasure->instances, json_string(arena, key));
    return true;
}

static bool survey_commands(struct erasure *erasure, const struct tenant *tenant,
                            const char *namespace)
{
    json_object *commands = session_list(erasure->session, KIND_COMMAND, namespace, NULL);

    if (!commands && !note_gap(erasure, kinds[KIND_COMMAND].kind, namespace))
        return false;
    inventory_of_tenant(erasure->arena, tenant, commands, erasure->places);
    return true;
}

bool survey_cluster(struct erasure *erasure, const struct tenant *tenant)
{
    struct session *session = erasure->session;
    json_object *volumes = session_list_at(session, VOLUMES_PATH, NULL, NULL);
    const char *searched =
        session_flag(session, "bucket") ? json_text(erasure->journal, "tenant") : NULL;

    if (!(volumes || note_gap(erasure, PLACE_VOLUME, NULL)) ||
        !survey_commands(erasure, tenant, erasure->address.namespace))
        return false;
    json_each (instance, tenant->instances) {
        struct surroundings around = {instance, .volumes = volumes, .searched = searched};
        if (!survey_instance(erasure, &around) ||
            !survey_commands(erasure, tenant, object_namespace(instance)))
            return false;
    }
    if (!json_find(erasure->places, "kind", kinds[KIND_INSTANCE].kind) &&
        !json_find(erasure->places, "kind", PLACE_VOLUME))
        inventory_of_strays(erasure->arena, tenant, volumes, erasure->places);
    return true;
}
