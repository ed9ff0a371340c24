/* Who may set which field of a spec. */
#include "lib/model/instance/spec_fields.h"

#include "lib/base/text.h"
#include "lib/model/instance/spec_size.h"

bool spec_fields_check_tenant(json_object *spec, json_object *config, struct error *error)
{
    static const char *const guarded[] = {"helm", "image", "settings.system"};
    json_object *tenants = json_at(config, "nextcloud.tenants");

    if (!spec_size_check(spec, error))
        return false;
    array_each (path, guarded)
        if (json_count(json_at(spec, *path)) > 0 &&
            !json_find(json_at(tenants, "allow"), "", *path))
            return refuse(error, REASON_FIELD_NOT_ALLOWED,
                          "spec.%s is not allowed on a Nextcloud; remove it, or have an "
                          "administrator add it to nextcloud.tenants.allow",
                          *path);
    json_each_member (annotation, json_at(spec, "ingress.annotations"))
        if (!json_find(json_at(tenants, "ingressAnnotations"), "", annotation.key))
            return refuse(error, REASON_FIELD_NOT_ALLOWED,
                          "spec.ingress.annotations may not have %s; remove it, or have an "
                          "administrator add it to nextcloud.tenants.ingressAnnotations",
                          annotation.key);
    if (json_at(spec, "s3.bucket") && !json_at(spec, "s3.credentialsSecret"))
        return refuse(error, REASON_FIELD_NOT_ALLOWED,
                      "spec.s3.bucket would use somebody else's keys; set "
                      "spec.s3.credentialsSecret too");
    return true;
}
