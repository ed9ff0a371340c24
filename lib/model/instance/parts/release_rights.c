/* Building Helm's RoleBinding. */
#include "lib/model/instance/parts/release_rights.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/part.h"

json_object *release_rights_build(struct arena *arena, json_object *instance)
{
    return json_merge(
        arena, part_new(arena, KIND_ROLE_BINDING, instance, PART_RELEASE_RIGHTS),
        json_build(
            arena,
            "{roleRef: {apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: %s},"
            " subjects: [{kind: 'ServiceAccount', name: %s, namespace: %s}]}",
            RELEASE_ACCOUNT, RELEASE_ACCOUNT, object_namespace(instance)));
}
