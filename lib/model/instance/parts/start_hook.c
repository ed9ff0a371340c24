/* Building the ConfigMap with the scripts that the image's hooks run. */
#include "lib/model/instance/parts/start_hook.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/settings.h"
#include "lib/model/instance/occ_steps/start_script.h"

EMBED_FILE(retry_install, "conf/retry-install.sh");
EMBED_FILE(install_script, "conf/install-script.sh");
EMBED_FILE(mysql_connect_code, "conf/mysql-connect.php");
EMBED_FILE(mysql_tls_code, "conf/mysql-tls.php");

/* The install is also the generated admin's first login, which copies the skeleton. */
static json_object *install_settings(struct arena *arena, json_object *spec)
{
    return json_merge(arena, settings_defaults(arena),
                      json_pick(arena, json_at(spec, "settings.system"),
                                TEXTS("skeletondirectory", "templatedirectory")));
}

json_object *start_hook_config_map(struct arena *arena, const struct part *part,
                                   const struct part_facts *facts)
{
    const struct record *record = facts->record;
    json_object *spec = facts->effective;
    json_object *apps = apps_with_oidc(arena, apps_declared(arena, spec), json_at(spec, "oidc"));
    const char *script =
        start_script_build(arena, apps, json_at(spec, "settings.system"), &record->done);
    json_object *config_map = part_new(arena, part->kind, facts->instance, part->name);

    if (record->released.retries_install && !record->done.installed)
        script =
            text_format(arena, "release=%s\n%s%s", record->released.digest, retry_install, script);
    json_put(config_map, "data",
             json_build(arena, "{start.sh: %s, install.sh: %s, install.json: %s}", script,
                        install_script, json_print(arena, install_settings(arena, spec))));
    if (text_equal(json_text(spec, "database.type"), "mysql"))
        json_put(
            json_at(config_map, "data"), "mysql-tls.php",
            json_string(arena, text_format(arena, "%s%s", mysql_connect_code, mysql_tls_code)));
    return config_map;
}
