/* Reading what the cluster has, planning what it gains, and writing that. */
#include "contrib/kubectl-nextcloud/recover/groundwork.h"

#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/pods/installation.h"
#include "contrib/kubectl-nextcloud/recover/completion.h"
#include "contrib/kubectl-nextcloud/recover/kit_objects.h"
#include "contrib/kubectl-nextcloud/recover/kit_owner.h"
#include "contrib/kubectl-nextcloud/recover/survey.h"
#include "lib/base/text.h"
#include "lib/model/instance/spec.h"

#define STRICTLY "?fieldManager=kubectl-nextcloud&fieldValidation=Strict"

static enum kind kind_of(json_object *object)
{
    static const enum kind made[] = {KIND_NAMESPACE,   KIND_ANY_SECRET, KIND_ANY_CONFIG_MAP,
                                     KIND_VERSION_MAP, KIND_PROFILE,    KIND_POOL,
                                     KIND_CLAIM};

    array_each (kind, made)
        if (text_equal(json_text(object, "kind"), kinds[*kind].kind))
            return *kind;
    return KIND_INSTANCE;
}

static const char *title_of(struct arena *arena, json_object *object)
{
    return text_format(arena, "%s %s", json_text(object, "kind"), object_key(arena, object));
}

static void remember(struct groundwork *groundwork, const char *title, json_object *existing)
{
    SCOPED_ARENA(arena);

    json_put(groundwork->objects, title,
             json_build(arena, "{existing: %p, planned: %p}", existing, existing));
}

static bool remember_all(struct groundwork *groundwork, enum kind kind)
{
    json_object *found = session_list(groundwork->session, kind, NULL, NULL);

    json_each (object, found)
        remember(groundwork, title_of(groundwork->session->arena, object), object);
    return found;
}

bool groundwork_begin(struct session *session, const struct bucket *bucket,
                      struct groundwork *groundwork_r)
{
    *groundwork_r = (struct groundwork){.session = session,
                                        .bucket = bucket,
                                        .operator_namespace = installation_find(session).namespace,
                                        .objects = json_build(session->arena, "{}"),
                                        .tenants = json_build(session->arena, "{}")};
    groundwork_r->instances = session_list(session, KIND_INSTANCE, NULL, NULL);
    return groundwork_r->instances && remember_all(groundwork_r, KIND_POOL) &&
           remember_all(groundwork_r, KIND_PROFILE);
}

static bool look_up(struct groundwork *groundwork, const char *title, json_object *wanted)
{
    struct session *session = groundwork->session;

    if (json_member(groundwork->objects, title))
        return true;
    json_object *existing = session_get(session, kind_of(wanted), object_address(wanted));
    if (!existing && !session_found_nothing(session))
        return false;
    remember(groundwork, title, existing);
    return true;
}

static bool is_in_use(const struct groundwork *groundwork, json_object *wanted)
{
    json_each (instance, groundwork->instances)
        if (kind_of(wanted) == KIND_VERSION_MAP ||
            text_equal(spec_profile_name(json_at(instance, "spec")), object_name(wanted)))
            return true;
    return false;
}

/* An older backup must not bring back what had been readapted by the time of a newer one. */
static json_object *complete(struct arena *arena, const struct groundwork *groundwork,
                             json_object *entry, json_object *wanted)
{
    json_object *planned =
        completion_decide(arena, json_at(entry, "planned"), wanted,
                          json_at(entry, "isNeeded") || is_in_use(groundwork, wanted));
    bool has_a_past = json_at(entry, "existing") || !json_equal(planned, wanted);

    return json_merge(arena, json_pick(arena, entry, TEXTS("existing", "differences")),
                      json_build(arena, "{planned: %p, isNeeded: %p, differences: %p}", planned,
                                 json_boolean(arena, true),
                                 has_a_past && !json_at(entry, "isNeeded")
                                     ? completion_differences(arena, planned, wanted)
                                     : NULL));
}

/* As they will be if the entries in `draft` are taken. */
static json_object *all_planned(struct arena *arena, const struct groundwork *groundwork,
                                json_object *draft, enum kind kind)
{
    json_object *all = json_build(arena, "[]");

    json_each_member (known, groundwork->objects) {
        json_object *entry = json_member(draft, known.key);
        json_object *planned = json_at(entry ? entry : known.value, "planned");
        if (planned && kind_of(planned) == kind)
            json_append(all, planned);
    }
    return all;
}

static bool is_within(json_object *object, const char *namespace)
{
    return text_equal(kind_of(object) == KIND_NAMESPACE ? object_name(object)
                                                        : object_namespace(object),
                      namespace);
}

/* A tenant may know the passphrase in their own namespace, so its kits change nothing outside. */
static bool is_hosts(const struct groundwork *groundwork)
{
    return text_equal(object_namespace(groundwork->bucket->secret), groundwork->operator_namespace);
}

/* Fills `draft` with the entries that the kit needs. A refusal has a reason. */
static bool draft_objects(struct groundwork *groundwork, json_object *kit, json_object *draft)
{
    SCOPED_ARENA(arena);

    json_each (wanted,
               kit_objects_list(arena, kit, groundwork->bucket, groundwork->operator_namespace)) {
        const char *title = title_of(arena, wanted);
        if (!look_up(groundwork, title, wanted))
            return false;
        json_object *entry =
            json_member(json_member(draft, title) ? draft : groundwork->objects, title);
        if (is_hosts(groundwork) || is_within(wanted, object_namespace(json_at(kit, "owner"))))
            json_put(draft, title, complete(arena, groundwork, entry, wanted));
        else if (!json_at(entry, "existing") && kind_of(wanted) != KIND_VERSION_MAP)
            return refuse(&groundwork->session->error, REASON_FIELD_NOT_ALLOWED,
                          "it needs the %s, which is not made from a backup that a tenant's "
                          "Secret opens; create it",
                          title);
    }
    return true;
}

static json_object *adapt(struct arena *arena, const struct groundwork *groundwork,
                          json_object *kit)
{
    json_object *pool = json_at(kit, "pool"), *usable = json_copy(arena, kit);
    json_object *entry = pool ? json_member(groundwork->objects, title_of(arena, pool)) : NULL;

    if (!is_hosts(groundwork)) {
        json_put(usable, "template", NULL);
        json_put(usable, "locks", NULL);
    }
    return kit_objects_adapt(arena, usable, groundwork->bucket, json_at(entry, "planned"));
}

static bool give_up(json_object *tenant, const struct error *refusal)
{
    survey_set(tenant, STATE_FAILED, refusal->text);
    return true;
}

bool groundwork_add(struct groundwork *groundwork, json_object *tenant, json_object *kit)
{
    SCOPED_ARENA(arena);
    struct error *error = &groundwork->session->error;
    const char *key = survey_key(arena, tenant);
    json_object *draft = json_build(arena, "{}"), *needs = json_build(arena, "[]");

    if (!kit_objects_check(kit, key_split(arena, key), object_namespace(groundwork->bucket->secret),
                           groundwork->operator_namespace, error))
        return give_up(tenant, error);
    json_object *adapted = adapt(arena, groundwork, kit);
    if (!draft_objects(groundwork, adapted, draft))
        return error->reason == REASON_FIELD_NOT_ALLOWED && give_up(tenant, error);
    const struct kit_owner_facts facts = {
        adapted, tenant, all_planned(arena, groundwork, draft, KIND_POOL),
        all_planned(arena, groundwork, draft, KIND_PROFILE), groundwork->bucket->name};
    json_object *owner = kit_owner_build(arena, &facts, error);

    if (!owner)
        return give_up(tenant, error);
    json_each_member (entry, draft) {
        json_put(groundwork->objects, entry.key, entry.value);
        json_append(needs, json_string(arena, entry.key));
    }
    json_put(tenant, "kind", json_at(owner, "kind"));
    json_put(groundwork->tenants, key,
             json_build(arena, "{kit: %p, owner: %p, needs: %p}", adapted, owner, needs));
    return true;
}

bool groundwork_changes(json_object *entry)
{
    return !json_equal(json_at(entry, "existing"), json_at(entry, "planned"));
}

json_object *groundwork_manifests(const struct groundwork *groundwork, bool with_secrets)
{
    struct arena *arena = groundwork->session->arena;
    json_object *list = json_build(arena, "{apiVersion: 'v1', kind: 'List', items: []}");

    json_each_member (entry, groundwork->objects) {
        json_object *planned = json_at(entry.value, "planned");
        if (groundwork_changes(entry.value) &&
            (with_secrets || kind_of(planned) != KIND_ANY_SECRET))
            json_append(json_at(list, "items"),
                        json_pick(arena, planned,
                                  TEXTS("apiVersion", "kind", "metadata.name", "metadata.namespace",
                                        "metadata.labels", "metadata.annotations", "spec", "type",
                                        "data", "binaryData")));
    }
    json_each_member (tenant, groundwork->tenants)
        json_append(json_at(list, "items"), json_at(tenant.value, "owner"));
    return list;
}

static bool create(struct session *session, json_object *object)
{
    struct arena *arena = session->arena;
    const char *path =
        kind_path(arena, kind_of(object), (struct address){object_namespace(object)});

    return session_request(session, KUBE_CREATE, text_format(arena, "%s" STRICTLY, path), object) ||
           fail_within(&session->error, "cannot create the %s", title_of(arena, object));
}

/* With the version that was read, so that nothing which somebody has added since is overwritten. */
static bool extend(struct session *session, json_object *existing, json_object *planned)
{
    struct arena *arena = session->arena;
    const char *path = kind_path(arena, kind_of(planned), object_address(planned));
    json_object *patch = json_merge(arena, json_diff(arena, existing, planned),
                                    json_pick(arena, existing, TEXTS("metadata.resourceVersion")));

    return session_request(session, KUBE_MERGE, text_format(arena, "%s" STRICTLY, path), patch) ||
           fail_within(&session->error, "cannot add to the %s", title_of(arena, planned));
}

/* Gives the cause of a failure, now or for an earlier tenant. */
static const char *write_once(struct session *session, json_object *entry)
{
    json_object *existing = json_at(entry, "existing"), *planned = json_at(entry, "planned");

    if (json_at(entry, "error") || !groundwork_changes(entry))
        return json_text(entry, "error");
    if (existing ? extend(session, existing, planned) : create(session, planned))
        json_put(entry, "existing", planned);
    else
        json_put(entry, "error", json_string(session->arena, session->error.text));
    return json_text(entry, "error");
}

static json_object *plan_of(const struct groundwork *groundwork, json_object *tenant)
{
    return json_member(groundwork->tenants, survey_key(groundwork->session->arena, tenant));
}

void groundwork_lay(struct groundwork *groundwork, json_object *tenants)
{
    json_each (tenant, tenants) {
        json_each (title, json_at(plan_of(groundwork, tenant), "needs")) {
            if (follow_is_stopped())
                return;
            const char *cause = write_once(groundwork->session,
                                           json_member(groundwork->objects, json_text(title, "")));
            if (cause && !survey_is(tenant, STATE_FAILED))
                survey_set(tenant, STATE_FAILED, cause);
        }
    }
}

bool groundwork_create_owner(const struct groundwork *groundwork, json_object *tenant)
{
    return create(groundwork->session, json_at(plan_of(groundwork, tenant), "owner"));
}
