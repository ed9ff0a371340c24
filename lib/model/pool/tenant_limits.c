/* Every way in which a spec can ask for storage, CPU, memory, replicas or a version. */
#include "lib/model/pool/tenant_limits.h"

#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/kube/quantity.h"
#include "lib/model/instance/version_map.h"

/* The first row whose pattern fits the path of a value counts. */
static const struct bound {
    const char *pattern, *limit;
} bounds[] = {
    {"\\.resources\\.(requests|limits)\\.cpu$", "cpu"},
    {"\\.resources\\.(requests|limits)\\.(memory|hugepages-[^.]*)$", "memory"},
    {"\\.resources\\.(requests|limits)\\.(ephemeral-)?storage$", "storage"},
    {"\\.(persistence|nextcloudData|postgres\\.storage)\\.size$", "storage"},
    {"^spec\\.replicas$|^spec\\.helm\\..*\\.(replicaCount|replicas)$", "replicas"},
};

/* To Kubernetes a limit of zero is none. A spelling that we cannot read may mean anything. */
static double amount_of(const char *path, const char *spelling)
{
    double amount = quantity_bytes(spelling);
    bool is_zero = text_matches(spelling, "^0+(\\.0+)?[a-zA-Z]*$");

    return amount > 0 || (is_zero && !text_matches(path, "\\.limits\\.[^.]*$")) ? amount : INFINITY;
}

static bool check_amount(const char *path, const char *asked, const char *present,
                         json_object *limits, struct error *error)
{
    array_each (bound, bounds) {
        if (!text_matches(path, bound->pattern))
            continue;
        const char *most = json_spelling(limits, bound->limit);
        double amount = amount_of(path, asked);
        /* Who is above a limit may stay there, or come down in steps. */
        if (amount <= quantity_bytes(most) || text_equal(asked, present) ||
            amount <= quantity_bytes(present))
            return true;
        return refuse(error, REASON_FIELD_NOT_ALLOWED,
                      "%.200s is %.40s%s, and a Nextcloud may ask for at most %s; ask for less, or "
                      "have an administrator raise nextcloud.tenants.limits.%s",
                      path, asked, isinf(amount) ? ", which sets no plain bound" : "", most,
                      bound->limit);
    }
    return true;
}

/* It goes through all of the spec, since helm.values has resources in many places. */
static bool check_amounts(const char *path, json_object *asked, json_object *present,
                          json_object *limits, struct error *error)
{
    SCOPED_ARENA(arena);
    size_t index = 0;

    if (json_equal(asked, present) || text_equal(path, "spec.settings"))
        return true;
    json_each (element, asked)
        if (!check_amounts(path, element, json_element(present, index++), limits, error))
            return false;
    json_each_member (member, asked)
        if (!check_amounts(text_format(arena, "%s.%s", path, member.key), member.value,
                           json_member(present, member.key), limits, error))
            return false;

    const char *spelling = text_or(json_spelling(asked, ""), "");
    bool may_be_quantity = strspn(spelling, " +-.0123456789") > 0;
    return !may_be_quantity ||
           check_amount(path, spelling, json_spelling(present, ""), limits, error);
}

bool tenant_limits_check_version(json_object *config, const char *what, const char *version,
                                 struct error *error)
{
    const char *oldest = json_text(config, "nextcloud.tenants.minVersion");

    return !oldest || !text_matches(version, "^[0-9]") || strverscmp(version, oldest) >= 0 ||
           refuse(
               error, REASON_FIELD_NOT_ALLOWED,
               "%s %.64s, and a Nextcloud may choose none older than %s; use a newer one, or have "
               "an administrator lower nextcloud.tenants.minVersion",
               what, version, oldest);
}

/* What the instance would run. One that no map knows is taken at its word, as a map may learn it.
 */
static const char *version_meant(struct arena *arena, const struct tenant_limits_facts *facts,
                                 const char *requested)
{
    const char *wanted = version_map_unalias(arena, facts->version_map, requested);

    if (version_map_is_prefix(wanted, json_text(facts->instance, "status.desired.version")))
        return NULL;
    return text_or(version_map_newest(arena, facts->version_map, wanted), wanted);
}

static bool check_versions(const struct tenant_limits_facts *facts, struct error *error)
{
    static const char *const fields[] = {"version", "image.tag", "helm.values.image.tag"};
    SCOPED_ARENA(arena);

    array_each (field, fields) {
        const char *asked = json_spelling(facts->spec, *field);
        if (!asked || text_equal(asked, json_spelling(json_at(facts->instance, "spec"), *field)))
            continue;
        if (!tenant_limits_check_version(
                facts->config, text_format(arena, "spec.%s means the version", *field),
                field == fields ? version_meant(arena, facts, asked) : asked, error))
            return false;
    }
    return true;
}

bool tenant_limits_check(const struct tenant_limits_facts *facts, struct error *error)
{
    return check_amounts("spec", facts->spec, json_at(facts->instance, "spec"),
                         json_at(facts->config, "nextcloud.tenants.limits"), error) &&
           check_versions(facts, error);
}
