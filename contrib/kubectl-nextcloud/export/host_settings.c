/* Telling the host's settings from the tenant's. */
#include "contrib/kubectl-nextcloud/export/host_settings.h"

#include "lib/base/text.h"

json_object *host_settings_of(struct arena *arena, const struct occ_done *done, json_object *claim)
{
    json_object *system = json_build(arena, "[]"), *tenants = json_at(claim, "spec.settings.apps");
    json_object *apps = json_merge(arena, NULL, json_at(done->keys, "apps"));

    json_each_member (setting, json_at(done->keys, "system"))
        json_append(system, json_string(arena, setting.key));
    json_each_member (app, tenants)
        json_each_member (setting, app.value)
            if (json_member(json_member(apps, app.key), setting.key))
                json_put(json_member(apps, app.key), setting.key,
                         json_string(arena, text_or(json_spelling(setting.value, ""), "")));
    return json_build(arena, "{system: %p, apps: %p, providers: %p}", system, apps,
                      done->providers ? done->providers : json_build(arena, "[]"));
}
