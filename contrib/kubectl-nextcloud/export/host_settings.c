/* Telling the host's settings from the tenant's. */
#include "contrib/kubectl-nextcloud/export/host_settings.h"

static json_object *keys_of(struct arena *arena, json_object *settings, json_object *excepted)
{
    json_object *keys = json_build(arena, "[]");

    json_each_member (setting, settings)
        if (!json_member(excepted, setting.key))
            json_append(keys, json_string(arena, setting.key));
    return keys;
}

json_object *host_settings_of(struct arena *arena, const struct occ_done *done, json_object *claim)
{
    json_object *apps = json_build(arena, "{}"), *tenants = json_at(claim, "spec.settings.apps");

    json_each_member (app, json_at(done->keys, "apps"))
        json_put(apps, app.key, keys_of(arena, app.value, json_member(tenants, app.key)));
    return json_build(arena, "{system: %p, apps: %p, providers: %p}",
                      keys_of(arena, json_at(done->keys, "system"), NULL), apps,
                      done->providers ? done->providers : json_build(arena, "[]"));
}
