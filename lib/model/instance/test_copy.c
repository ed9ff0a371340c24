/* Keeping a test copy's spec from undoing its rules. */
#include "lib/model/instance/test_copy.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"

#define VARIABLES "helm.values.nextcloud.extraEnv"

EMBED_FILE(test_copy_yaml, "conf/test-copy.yaml");

json_object *test_copy_rules(struct arena *arena)
{
    return embed_read_yaml(arena, test_copy_yaml);
}

static void disable_declared(struct arena *arena, json_object *apps, json_object *ids)
{
    json_each_member (app, apps)
        if (json_find(ids, "", text_or(json_text(app.value, "appId"), app.key)))
            json_put(app.value, "enabled", json_boolean(arena, false));
}

/* A variable wins over config.php, over the chart's files, and over the admin's pages. */
static void silence_mail(struct arena *arena, json_object *effective)
{
    if (!json_object_is_type(json_at(effective, VARIABLES), json_type_array))
        json_set(effective, VARIABLES, json_build(arena, "[]"));
    json_append(json_at(effective, VARIABLES),
                json_build(arena, "{name: 'NC_mail_smtpmode', value: 'null'}"));
    json_set(effective, "mail.enabled", json_boolean(arena, false));
}

void test_copy_restrain(struct arena *arena, json_object *effective)
{
    json_object *rules = test_copy_rules(arena), *disabled = json_at(rules, "disabledApps");
    json_object *app_settings = json_at(effective, "settings.apps");

    json_each (id, disabled)
        json_put(json_member(app_settings, json_text(id, "")), "enabled", NULL);
    json_put(effective, "settings",
             json_merge(arena, json_at(effective, "settings"),
                        json_pick(arena, rules, TEXTS("system", "apps"))));
    disable_declared(arena, json_at(effective, "apps"), disabled);
    disable_declared(arena, json_at(effective, "apps.custom"), disabled);
    json_set(effective, "helm.values.cronjob.enabled", json_boolean(arena, false));
    silence_mail(arena, effective);
}
