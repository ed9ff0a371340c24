/* The order of the steps, and the checks before and after them. */
#include "contrib/kubectl-nextcloud/from_values/conversion.h"

#include "contrib/kubectl-nextcloud/from_values/carry_hosts.h"
#include "contrib/kubectl-nextcloud/from_values/carry_logins.h"
#include "contrib/kubectl-nextcloud/from_values/carry_pod.h"
#include "contrib/kubectl-nextcloud/from_values/leftovers.h"
#include "lib/base/text.h"
#include "lib/base/yaml.h"
#include "lib/model/instance/helm_values/chart_values.h"
#include "lib/model/instance/helm_values/values_tidy.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/spec_fields.h"
#include "lib/model/instance/spec_size.h"

/* People keep the values in a HelmRelease too, or below the chart's name in a chart of their own.
 */
static void unwrap(struct translation *translation)
{
    json_object *file = translation->values;
    bool is_wrapped = false;

    if (text_equal(json_text(file, "kind"), "HelmRelease")) {
        if (json_at(file, "spec.valuesFrom"))
            translation_leave_out(translation, "spec.valuesFrom",
                                  "those values are not in the file");
        translation->values = json_merge(translation->arena, NULL, json_at(file, "spec.values"));
        return;
    }
    json_each_member (member, json_at(file, "nextcloud"))
        is_wrapped |=
            text_is_among(member.key, TEXTS("nextcloud", "externalDatabase", "internalDatabase"));
    if (!is_wrapped || json_at(file, "nextcloud.host"))
        return;
    translation->values = translation_take(translation, "nextcloud");
    json_each_member (other, file)
        translation_leave_out(translation, other.key,
                              "it is a value of the chart around Nextcloud's");
}

static bool has_chart_value(json_object *values)
{
    json_each_member (member, values)
        if (chart_values_knows("", member.key))
            return true;
    return false;
}

/* A Secret that a flag has replaced is of no use. */
static void apply_flags(struct translation *translation, json_object *flags)
{
    json_object *needed = json_build(translation->arena, "[]");

    translation->spec = spec_merge(translation->arena, translation->spec, flags);
    if (json_at(flags, "ingress.tls"))
        json_set(translation->spec, "ingress.tls", json_at(flags, "ingress.tls"));
    if (!json_at(translation->spec, "ingress.host"))
        translation_remark(translation, "The file names no host that can be served; give --host.");
    json_each (secret, translation->secrets)
        json_each_member (section, translation->spec)
            if (json_equal(json_at(section.value, "credentialsSecret"),
                           json_at(secret, "metadata.name")))
                json_append(needed, secret);
    translation->secrets = needed;
}

static void remark_on_closed_fields(struct translation *translation)
{
    static const char *const fields[] = {"helm",
                                         "image",
                                         "scheduling",
                                         "ingress.gateway",
                                         "ingress.trustedProxies",
                                         "ingress.annotations"};
    struct arena *arena = translation->arena;
    struct error error;

    array_each (field, fields)
        if (!spec_fields_check_tenant(json_pick(arena, translation->spec, TEXTS(*field)), NULL,
                                      &error))
            translation_remark(
                translation,
                text_format(arena, "For spec.%s, the operator's configuration must list %s.",
                            *field,
                            text_equal(*field, "ingress.annotations")
                                ? "each key in nextcloud.tenants.ingressAnnotations"
                                : "it in nextcloud.tenants.allow"));
}

/* Over the default profile, since no other can be known here. */
static bool check_result(struct translation *translation, struct error *error)
{
    json_object *spec = json_copy(translation->arena, translation->spec);

    json_put(spec, "profile", NULL);
    json_object *effective = spec_resolve(translation->arena, spec, NULL, error);
    return effective && spec_size_check_growth(effective, NULL, error);
}

bool conversion_run(struct arena *arena, const struct conversion_order *order,
                    struct translation *translation_r, struct error *error)
{
    struct yaml yaml;

    if (!yaml_read_as_helm(arena, order->file, order->text, &yaml, error))
        return false;
    *translation_r = (struct translation){
        .arena = arena,
        .name = order->name,
        .namespace = order->namespace,
        .reader = order->reader,
        .values = yaml.root,
        .spec = json_build(arena, "{}"),
        .secrets = json_build(arena, "[]"),
        .left_out = json_build(arena, "[]"),
        .remarks = json_build(arena, "[]"),
    };
    unwrap(translation_r);
    if (!has_chart_value(translation_r->values))
        return fail(error,
                    "%s has no value of the Nextcloud chart; give the file that helm -f gets",
                    order->file);
    json_put(translation_r->values, "USER-SUPPLIED VALUES", NULL); /* from helm get values */
    values_tidy_alone(arena, translation_r->values);
    carry_hosts(translation_r);
    carry_logins(translation_r);
    carry_pod(translation_r);
    apply_flags(translation_r, order->spec);
    leftovers_settle(translation_r);
    remark_on_closed_fields(translation_r);
    return check_result(translation_r, error) || fail_within(error, "%s", order->file);
}
