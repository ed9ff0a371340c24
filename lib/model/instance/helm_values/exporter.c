/* The exporter's Secret, and what Nextcloud must know of it. */
#include "lib/model/instance/helm_values/exporter.h"

#include "lib/base/digest.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/part.h"

bool exporter_is_wanted(json_object *effective)
{
    return json_flag(effective, "helm.values.metrics.enabled", false);
}

json_object *exporter_secret(struct arena *arena, json_object *instance, json_object *initial_admin)
{
    const char *password = secret_value(arena, initial_admin, "password");
    const char *token = digest_hmac_sha256(arena, text_or(password, ""), PART_EXPORTER);

    return part_new_secret(arena, instance, PART_EXPORTER,
                           json_build(arena, "{username: %s, password: %s, %s: %s}",
                                      secret_value(arena, initial_admin, "username"), password,
                                      EXPORTER_TOKEN_KEY, token));
}

json_object *exporter_settings(struct occ_dialog *dialog, json_object *wanted)
{
    struct arena *arena = dialog->arena;
    struct address instance = object_address(dialog->instance);
    json_object *secret =
        occ_dialog_read_secret(dialog, part_name(arena, instance.name, PART_EXPORTER));

    if (!secret)
        return NULL;
    const char *token = secret_value(arena, secret, EXPORTER_TOKEN_KEY);
    json_object *trusted = json_copy(arena, json_at(dialog->settings, "system.trusted_domains"));

    occ_dialog_hide(dialog, token);
    trusted = trusted ? trusted : json_build(arena, "[]");
    json_append(trusted, json_string(arena, text_format(arena, "%s.%s.svc.cluster.local",
                                                        instance.name, instance.namespace)));
    return json_build(arena, "{system: {trusted_domains: %p}, apps: {serverinfo: {token: %s}}}",
                      trusted, token);
}
