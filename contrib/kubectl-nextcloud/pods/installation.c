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
const char *installation_guess_namespace(struct session *session)
{
    const char *everywhere = kind_path(session->arena, KIND_LEASE, (struct address){0});
    json_object *latest = NULL;

    json_each (lease, session_list_at(session, everywhere, NULL, "metadata.name=" LEASE_NAME))
        if (!latest || strcmp(renewed_at(lease), renewed_at(latest)) > 0)
            latest = lease;
    return text_or(object_namespace(latest), PACKAGE_NAME);
}

static void suggest_flag(struct session *session)
{
    static bool has_looked;
    const char *guess = has_looked ? PACKAGE_NAME : installation_guess_namespace(session);

    has_looked = true;
    if (!text_equal(guess, PACKAGE_NAME))
        session_note(session, text_format(session->arena,
                                          "No operator runs in the namespace " PACKAGE_NAME
                                          ". If yours runs in %s, give --operator-namespace.",
                                          guess));
}

struct installation installation_find(struct session *session)
{
    struct arena *arena = session->arena;
    struct error outcome = session->error, ignored;
    const char *named = session_flag(session, "operator-namespace");
    const char *namespace = text_or(named, PACKAGE_NAME);
    json_object *lease = session_get(session, KIND_LEASE, (struct address){namespace, LEASE_NAME});
    const char *told = text_or(object_annotation(lease, ANNOTATION_IMAGES), "{}");
    json_object *images = json_parse(arena, told, strlen(told), &ignored);
    json_object *defaults = json_at(config_parse(arena, "", "", &ignored), "nextcloud.images");

    if (!named && session_found_nothing(session))
        suggest_flag(session);
    session->error = outcome;
    return (struct installation){namespace, json_merge(arena, defaults, images)};
}
