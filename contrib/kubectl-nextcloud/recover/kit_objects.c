/* The manifests of all that a tenant shares with others, or refers to. */
#include "contrib/kubectl-nextcloud/recover/kit_objects.h"

#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/backup/backup_settings.h"
#include "lib/model/instance/login_stock.h"

/* From the top. */
static const char *const layers[] = {
    "owner.spec.backups.data",
    "pool.spec.template.spec.backups.data",
    "profile.spec.defaults.backups.data",
};

/* The topmost, or NULL. */
static json_object *layer_that_names(json_object *kit, const char *field)
{
    array_each (path, layers)
        if (json_member(json_at(kit, *path), field))
            return json_at(kit, *path);
    return NULL;
}

static void replace(struct arena *arena, json_object *kit, const char *field, const char *value)
{
    json_object *layer = layer_that_names(kit, field);

    layer = layer ? layer : layer_that_names(kit, "bucket");
    if (value && layer)
        json_put(layer, field, json_string(arena, value));
    while (!value && (layer = layer_that_names(kit, field)))
        json_put(layer, field, NULL);
}

static json_object *relocate(struct arena *arena, json_object *kit, const struct bucket *bucket)
{
    json_object *moved = json_copy(arena, kit);
    const char *old_server =
        backup_settings_endpoint(arena, json_text(layer_that_names(kit, "endpoint"), "endpoint"));
    bool is_same_server = text_equal(text_or(old_server, ""), text_or(bucket->endpoint, ""));

    replace(arena, moved, "bucket", bucket->name);
    if (!is_same_server)
        replace(arena, moved, "endpoint", bucket->endpoint);
    if (!is_same_server || bucket->region)
        replace(arena, moved, "region", bucket->region);
    return moved;
}

/* It has no labels, so no other claim selects it. Tenants with one template share it. */
static json_object *pool_for_template(struct arena *arena, json_object *pool, json_object *spec)
{
    const char *name = text_format(arena, "%.54s-%.8s", text_or(object_name(pool), "recovered"),
                                   json_digest(arena, spec));
    json_object *made =
        json_merge(arena, kind_new_object(arena, KIND_POOL, (struct address){.name = name}),
                   json_pick(arena, pool, TEXTS("spec")));

    json_set(made, "spec.replicas", NULL);
    json_set(made, "spec.template", json_build(arena, "{spec: %p}", spec));
    return made;
}

static json_object *template_spec(struct arena *arena, json_object *pool)
{
    return json_merge(arena, NULL, json_at(pool, "spec.template.spec"));
}

json_object *kit_objects_adapt(struct arena *arena, json_object *kit, const struct bucket *bucket,
                               json_object *pool_here)
{
    json_object *kept = json_merge(arena, NULL, json_at(kit, "template.spec"));
    json_object *plain = relocate(arena, kit, bucket), *with_own_pool = json_copy(arena, kit);

    json_put(with_own_pool, "pool", pool_for_template(arena, json_at(kit, "pool"), kept));
    with_own_pool = relocate(arena, with_own_pool, bucket);
    json_put(with_own_pool, "formerPool", json_at(plain, "pool"));
    bool fits = json_equal(template_spec(arena, json_at(with_own_pool, "pool")),
                           template_spec(arena, pool_here ? pool_here : json_at(plain, "pool")));
    return fits || !json_at(kit, "template") ? plain : with_own_pool;
}

static bool has_kinds_in_place(json_object *kit)
{
    static const struct {
        const char *path;
        enum kind kind;
    } places[] = {{"pool", KIND_POOL}, {"profile", KIND_PROFILE}, {"versionMap", KIND_VERSION_MAP}};

    array_each (place, places) {
        json_object *object = json_at(kit, place->path);
        if (object && (object_namespace(object) ||
                       !text_equal(json_text(object, "kind"), kinds[place->kind].kind)))
            return false;
    }
    return text_is_among(json_text(kit, "owner.kind"),
                         TEXTS(kinds[KIND_CLAIM].kind, kinds[KIND_INSTANCE].kind));
}

bool kit_objects_check(json_object *kit, struct address tenant, const char *secret_namespace,
                       const char *operator_namespace, struct error *error)
{
    struct address owner = object_address(json_at(kit, "owner"));
    bool had_own_keys = json_flag(kit, "backupSecret.ofOwner", false);

    if (!has_kinds_in_place(kit))
        return fail(error, "its backup holds objects that no operator puts there; choose another");
    if (!text_equal(owner.namespace, tenant.namespace) || !text_equal(owner.name, tenant.name))
        return fail(error, "its backup holds the manifest of %s/%s, and not its own",
                    text_or(owner.namespace, ""), text_or(owner.name, ""));
    if (had_own_keys && !text_equal(secret_namespace, owner.namespace))
        return fail(error,
                    "it had keys of its own, and no others are copied to a tenant; create the "
                    "Secret %s/%s, and give that as --secret",
                    owner.namespace, json_text(kit, "backupSecret.name"));
    return had_own_keys || text_equal(secret_namespace, operator_namespace) ||
           fail(error,
                "its keys belong in the operator's namespace %s; create the Secret there, or "
                "give --operator-namespace",
                operator_namespace);
}

/* Installing spares would hold up the tenants. */
static json_object *without_spares(struct arena *arena, json_object *pool)
{
    return pool ? json_merge(arena, pool, json_build(arena, "{spec: {replicas: 0}}")) : NULL;
}

static json_object *object_at(struct arena *arena, enum kind kind, json_object *kit,
                              json_object *place, const char *operator_namespace)
{
    struct address address = {json_flag(place, "ofOwner", false)
                                  ? object_namespace(json_at(kit, "owner"))
                                  : operator_namespace,
                              json_text(place, "name")};

    return json_merge(arena, kind_new_object(arena, kind, address),
                      json_pick(arena, place, TEXTS("type", "data", "binaryData")));
}

/* The keys that backups use, and no other that the Secret may have. */
static json_object *backup_keys(struct arena *arena, const struct bucket *bucket)
{
    static const char *const keys[] = {"accessKey", "secretKey", "password", "previousPassword",
                                       "ca.crt"};
    json_object *data = json_build(arena, "{}");

    array_each (key, keys)
        json_put(data, *key, json_member(json_at(bucket->secret, "data"), *key));
    return json_build(arena, "{type: 'Opaque', data: %p}", data);
}

/* A stock that is filled again here may have the tenant's old keys, which still open its files. */
static json_object *retired_lock(struct arena *arena, json_object *packed,
                                 const char *operator_namespace)
{
    json_object *lock = kind_new_object(
        arena, KIND_LOCK, (struct address){operator_namespace, json_text(packed, "name")});

    object_set_label(lock, LABEL_LOCK, LOCK_LOGIN);
    json_put(lock, "data", json_pick(arena, packed, TEXTS("subject")));
    return lock;
}

json_object *kit_objects_list(struct arena *arena, json_object *kit, const struct bucket *bucket,
                              const char *operator_namespace)
{
    struct address namespace = {.name = object_namespace(json_at(kit, "owner"))};
    json_object *objects =
        json_build(arena, "[%p]", kind_new_object(arena, KIND_NAMESPACE, namespace));

    json_each (secret, json_at(kit, "secrets"))
        json_append(objects, object_at(arena, KIND_ANY_SECRET, kit, secret, operator_namespace));
    json_each (config_map, json_at(kit, "configMaps"))
        json_append(objects,
                    object_at(arena, KIND_ANY_CONFIG_MAP, kit, config_map, operator_namespace));
    if (json_at(kit, "backupSecret"))
        json_append(objects, object_at(arena, KIND_ANY_SECRET, kit,
                                       json_merge(arena, json_at(kit, "backupSecret"),
                                                  backup_keys(arena, bucket)),
                                       operator_namespace));
    json_each (lock, json_at(kit, "locks"))
        json_append(objects, retired_lock(arena, lock, operator_namespace));
    json_append(objects, json_at(kit, "versionMap"));
    json_append(objects, json_at(kit, "profile"));
    json_append(objects, without_spares(arena, json_at(kit, "formerPool")));
    json_append(objects, without_spares(arena, json_at(kit, "pool")));
    return objects;
}
