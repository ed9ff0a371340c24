/*
 * It is a Secret, since it has the keys to the tenant's objects. It lies in the operator's
 * namespace, since the caller erases whatever it names, and a tenant can write in their own.
 */
#include "contrib/kubectl-nextcloud/erase/journal.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/erase/tenant.h"
#include "contrib/kubectl-nextcloud/pods/installation.h"
#include "lib/base/base64.h"
#include "lib/base/digest.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"

#define KEY "list"
#define TYPE API_GROUP "/erasure"

static const char *tenant_key(const struct erasure *erasure)
{
    return key_join(erasure->arena, erasure->address.namespace, erasure->address.name);
}

struct address journal_address(const struct erasure *erasure)
{
    const char *digest = digest_text(erasure->arena, tenant_key(erasure));

    return (struct address){erasure->home, text_format(erasure->arena, "erasure-%s", digest)};
}

/*
 * A listing that was refused is tried again, perhaps with other rights. A list from the tenant's
 * own namespace, which is then `bound`, counts for nothing outside it.
 */
static bool take_up(struct erasure *erasure, json_object *secret, const char *bound)
{
    struct arena *arena = erasure->arena;
    struct error *error = &erasure->session->error;
    const char *text = text_or(secret_value(arena, secret, KEY), "");
    json_object *saved = json_parse(arena, text, strlen(text), error);

    if (!text_equal(json_text(saved, "tenant"), tenant_key(erasure)))
        return fail(error, "the Secret %s holds no list of this erasure; delete it",
                    object_key(arena, secret));
    json_put(erasure->journal, "startedAt", json_at(saved, "startedAt"));
    json_each (place, json_at(saved, "places")) {
        if (bound && !place_is_within(place, bound))
            place = place_mark(json_pick(arena, place, TEXTS("kind", "name", "server", "uid")),
                               STATE_UNKNOWN, "only a list that the tenant can write names it");
        if (!place_is(place, STATE_UNKNOWN) || !text_matches(json_text(place, "name"), "\\*$"))
            json_append(erasure->places, place);
    }
    json_each (store, json_at(saved, "stores"))
        if (!bound || place_store_is_within(store, bound))
            place_add_store(erasure->stores, store);
    json_each (key, json_at(saved, "instances"))
        if (!bound || text_equal(key_split(arena, json_text(key, "")).namespace, bound))
            json_append(erasure->instances, key);
    erasure->is_resumed = true;
    return true;
}

bool journal_open(struct session *session, struct erasure *erasure_r)
{
    *erasure_r = (struct erasure){session, session->arena,
                                  tenant_address(session->namespace, session->options.name),
                                  installation_find(session).namespace};
    erasure_r->journal =
        json_build(session->arena, "{tenant: %s, places: [], stores: [], instances: []}",
                   tenant_key(erasure_r));
    erasure_r->places = json_at(erasure_r->journal, "places");
    erasure_r->stores = json_at(erasure_r->journal, "stores");
    erasure_r->instances = json_at(erasure_r->journal, "instances");

    const char *bound = NULL;
    json_object *secret = session_get(session, KIND_SECRET, journal_address(erasure_r));
    /* The owner of an instance may have no rights but those in its namespace. */
    if (!secret && session_was_refused(session)) {
        erasure_r->home = bound = session->namespace;
        secret = session_get(session, KIND_SECRET, journal_address(erasure_r));
    }
    if (!secret && session_was_refused(session))
        return fail_within(&session->error, "erasing needs an administrator's permissions");
    return secret ? take_up(erasure_r, secret, bound) : session_found_nothing(session);
}

bool journal_save(struct erasure *erasure, bool is_rehearsal)
{
    struct arena *arena = erasure->arena;
    struct address address = journal_address(erasure);
    json_object *secret = kind_new_object(arena, KIND_SECRET, address);
    const char *text = json_print(arena, erasure->journal);
    const char *path =
        text_format(arena, "%s?fieldManager=kubectl-nextcloud&force=true%s",
                    kind_path(arena, KIND_SECRET, address), is_rehearsal ? "&dryRun=All" : "");

    object_set_annotation(secret, TYPE, tenant_key(erasure));
    json_put(secret, "type", json_string(arena, TYPE));
    json_set(secret, "data." KEY, json_string(arena, base64_encode(arena, text, strlen(text))));
    return session_request(erasure->session, KUBE_APPLY, path, secret) ||
           fail_within(&erasure->session->error, "cannot keep the list of the erasure");
}

bool journal_remove(struct erasure *erasure)
{
    const char *path = kind_path(erasure->arena, KIND_SECRET, journal_address(erasure));

    return session_request(erasure->session, KUBE_DELETE, path, NULL) ||
           session_found_nothing(erasure->session) ||
           fail_within(&erasure->session->error, "cannot remove the list of the erasure");
}
