/* The table of parts. */
#include "lib/model/instance/parts/parts.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/ingress.h"
#include "lib/model/instance/parts/login_secret.h"
#include "lib/model/instance/parts/network_policy.h"
#include "lib/model/instance/parts/route.h"
#include "lib/model/instance/parts/server.h"
#include "lib/model/instance/parts/start_hook.h"
#include "lib/model/instance/parts/volume.h"
#include "lib/model/instance/placement.h"

static bool has_own_volume(const struct part_facts *facts)
{
    return placement_has_own_volume(facts->record->placement);
}

static bool has_postgresql(const struct part_facts *facts)
{
    return json_flag(facts->effective, "database.managed", false);
}

static bool has_redis(const struct part_facts *facts)
{
    return json_flag(facts->effective, "redis.enabled", false) &&
           !json_at(facts->effective, "redis.credentialsSecret");
}

static bool closes_postgresql(const struct part_facts *facts)
{
    return has_postgresql(facts) && network_policy_is_on(facts);
}

static bool closes_redis(const struct part_facts *facts)
{
    return has_redis(facts) && network_policy_is_on(facts);
}

static bool has_ingress(const struct part_facts *facts)
{
    return json_at(facts->effective, "ingress.host") &&
           !json_at(facts->effective, "ingress.gateway");
}

static bool has_route(const struct part_facts *facts)
{
    return json_at(facts->effective, "ingress.host") &&
           json_at(facts->effective, "ingress.gateway");
}

const struct part parts[] = {
    {PART_RECORD, KIND_CONFIG_MAP, ROLE_BOOKKEEPING},
    {PART_INITIAL_ADMIN, KIND_SECRET, ROLE_LOGIN, login_secret_for_admin},
    {PART_EXPORTER, KIND_SECRET, ROLE_BOOKKEEPING},
    {PART_COPY("*"), KIND_SECRET, ROLE_BOOKKEEPING},
    {PART_IMAGE("*"), KIND_SECRET, ROLE_BOOKKEEPING},

    {PART_CLIENTS_OF(PART_POSTGRESQL), KIND_NETWORK_POLICY, ROLE_FENCE,
     network_policy_for_postgresql, closes_postgresql, .server = &server_postgresql},
    {PART_CLIENTS_OF(PART_REDIS), KIND_NETWORK_POLICY, ROLE_FENCE, network_policy_for_redis,
     closes_redis, .server = &server_redis},
    {PART_CLIENTS_OF("web"), KIND_NETWORK_POLICY, ROLE_FENCE, network_policy_for_web,
     network_policy_guards_web},
    {PART_DESTINATIONS, KIND_NETWORK_POLICY, ROLE_FENCE, network_policy_for_egress,
     network_policy_limits_egress},

    {PART_POSTGRESQL, KIND_SECRET, ROLE_LOGIN, login_secret_for_postgresql, has_postgresql,
     .server = &server_postgresql},
    {PART_REDIS, KIND_SECRET, ROLE_LOGIN, login_secret_for_redis, has_redis,
     .server = &server_redis},

    {PART_VOLUME, KIND_VOLUME_CLAIM, ROLE_VOLUME, volume_for_nextcloud, has_own_volume,
     "persistence.size"},
    {PART_POSTGRESQL, KIND_VOLUME_CLAIM, ROLE_VOLUME, volume_for_server, has_postgresql,
     "database.postgres.storage.size"},

    {PART_POSTGRESQL, KIND_SERVICE, ROLE_PLAIN, server_service, has_postgresql,
     .server = &server_postgresql},
    {PART_POSTGRESQL, KIND_STATEFUL_SET, ROLE_SERVER, server_stateful_set, has_postgresql,
     .server = &server_postgresql},
    {PART_REDIS, KIND_SERVICE, ROLE_PLAIN, server_service, has_redis, .server = &server_redis},
    {PART_REDIS, KIND_STATEFUL_SET, ROLE_SERVER, server_stateful_set, has_redis,
     .server = &server_redis},

    {PART_START_SCRIPT, KIND_CONFIG_MAP, ROLE_PLAIN, start_hook_config_map},
    {PART_DATABASE_CHECK, KIND_JOB, ROLE_TEMPORARY},
    {PART_BUCKET_CHECK, KIND_JOB, ROLE_TEMPORARY},
    {PART_VOLUME_CHECK, KIND_JOB, ROLE_TEMPORARY},
    {PART_BACKUP, KIND_JOB, ROLE_TEMPORARY},
    {PART_ERASURE, KIND_JOB, ROLE_TEMPORARY},
    {PART_RELEASE_RIGHTS, KIND_ROLE_BINDING, ROLE_TEMPORARY},
    {NULL, KIND_DEPLOYMENT, ROLE_OF_CHART},
    {"*", KIND_POD, ROLE_OF_CHART},

    {NULL, KIND_INGRESS, ROLE_EXPOSURE, ingress_build, has_ingress},
    {NULL, KIND_HTTP_ROUTE, ROLE_EXPOSURE, route_build, has_route},

    {.kind = KIND_COUNT},
};

bool parts_include(enum kind kind)
{
    parts_each (part)
        if (part->kind == kind)
            return true;
    return false;
}

json_object *parts_server_pods(struct arena *arena, const struct part_facts *facts)
{
    json_object *pods = json_build(arena, "{}");

    parts_each (part)
        if (part->role == ROLE_SERVER && part_is_wanted(part, facts))
            json_put(pods, part->name, json_at(part->build(arena, part, facts), "spec.template"));
    return json_count(pods) ? pods : NULL;
}

/* Objects are removed by kind and label, so one part that stays keeps all of its kind. */
static enum removal stage_of(const struct part *part)
{
    parts_each (other)
        if (other->kind == part->kind && part_stays_with_data(other))
            return REMOVE_DATA;
    return part->role == ROLE_EXPOSURE ? REMOVE_EXPOSURE : REMOVE_MACHINERY;
}

static bool is_first_of_kind(const struct part *part)
{
    const struct part *first = parts;

    while (first->kind != part->kind)
        first++;
    return first == part;
}

const enum kind *parts_kinds_to_remove(struct arena *arena, enum removal stage)
{
    enum kind *order = arena_alloc(arena, COUNT_OF(parts) * sizeof *order);
    enum kind *first = &order[COUNT_OF(parts) - 1];

    *first = KIND_COUNT;
    parts_each (part)
        if (part->role != ROLE_OF_CHART && is_first_of_kind(part) && stage_of(part) == stage)
            *--first = part->kind;
    return first;
}
