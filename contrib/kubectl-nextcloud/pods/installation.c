/* Finding the operator's namespace and images. */
#include "contrib/kubectl-nextcloud/pods/installation.h"

#include <string.h>

#include "lib/config/config.h"
#include "lib/config/election.h"
#include "lib/model/api/names.h"

static const char *renewed_at(json_object *lease)
{
    return text_or(json_text(lease, "spec.renewTime"), "");
}

/* An earlier install may have left a Lease behind, so the one that was renewed last counts. */
static json_object *find_lease(struct session *session, const char *namespace)
{
    const char *everywhere = kind_path(session->arena, KIND_LEASE, (struct address){0});
    json_object *latest = NULL;

    if (namespace)
        return session_get(session, KIND_LEASE, (struct address){namespace, LEASE_NAME});
    json_each (lease, session_list_at(session, everywhere, NULL, "metadata.name=" LEASE_NAME))
        if (!latest || strcmp(renewed_at(lease), renewed_at(latest)) > 0)
            latest = lease;
    return latest;
}

struct installation installation_find(struct session *session)
{
    struct arena *arena = session->arena;
    struct error outcome = session->error, ignored;
    const char *named = session_flag(session, "operator-namespace");
    json_object *lease = find_lease(session, named);
    const char *told = text_or(object_annotation(lease, ANNOTATION_IMAGES), "{}");
    json_object *images = json_parse(arena, told, strlen(told), &ignored);
    json_object *defaults = json_at(config_parse(arena, "", "", &ignored), "nextcloud.images");

    session->error = outcome;
    return (struct installation){text_or(named, text_or(object_namespace(lease), PACKAGE_NAME)),
                                 images ? json_merge(arena, defaults, images) : defaults};
}
