/* import: nothing is created until all has been checked. */
#include "contrib/kubectl-nextcloud/import/import_verb.h"

#include "contrib/kubectl-nextcloud/build_objects.h"
#include "contrib/kubectl-nextcloud/create.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/import/fit.h"
#include "contrib/kubectl-nextcloud/import/upload.h"
#include "lib/base/clock.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/spec.h"

/* `*earlier_r` is the Nextcloud that an earlier run has made and not filled, or NULL. */
static bool find_earlier(struct session *session, json_object **earlier_r)
{
    json_object *claim = *earlier_r = session_get(
        session, KIND_CLAIM, (struct address){session->namespace, session->options.name});

    if (!claim)
        return session_found_nothing(session);
    const char *key = object_key(session->arena, claim);
    if (object_is_terminating(claim))
        return fail(&session->error, "the Nextcloud %s is being deleted; wait until it is gone",
                    key);
    bool has_data = true;
    if (json_at(claim, "spec.restoreFrom.import") && !upload_check_over(session, claim, &has_data))
        return false;
    return !has_data ||
           fail(&session->error,
                "the Nextcloud %s exists already, and import replaces no data; give another name",
                key);
}

static bool read_if_there(struct session *session, enum kind kind, const char *name,
                          json_object **object_r)
{
    *object_r = name ? session_get(session, kind, (struct address){.name = name}) : NULL;
    return !name || *object_r || session_found_nothing(session);
}

static bool read_layers(struct session *session, json_object *spec, struct fit_layers *layers_r)
{
    json_object *pool;

    if (!read_if_there(session, KIND_POOL, session_flag(session, "pool"), &pool))
        return false;
    if (!pool && session_flag(session, "pool"))
        return create_explain_lack_of_pool(session);
    layers_r->template = json_at(pool, "spec.template.spec");
    const char *profile = spec_profile_name(spec_merge(session->arena, layers_r->template, spec));
    return read_if_there(session, KIND_PROFILE, profile, &layers_r->profile) &&
           spec_check_profile_exists(profile, layers_r->profile, &session->error) &&
           read_if_there(session, KIND_VERSION_MAP, "default", &layers_r->version_map);
}

static bool check_database_secret(struct session *session)
{
    struct address address = {session->namespace, session_flag(session, "database-secret")};

    if (!address.name || session_get(session, KIND_SECRET, address) ||
        !session_found_nothing(session))
        return true; /* whoever may not read it hears the operator's verdict */
    return fail(&session->error, "there is no Secret %s in the namespace %s; create it there",
                address.name, address.namespace);
}

static void show_survey(struct session *session, const struct survey *survey, json_object *spec)
{
    struct arena *arena = session->arena;
    const char *size = json_text(spec, "persistence.size");
    const char *fetched = json_join(arena, fit_apps_without_code(arena, survey), ", ");

    screen_line(&session->err, TONE_PLAIN, "  Version:    %s", survey->version);
    screen_line(&session->err, TONE_PLAIN, "  Database:   %s", survey->database);
    screen_line(&session->err, TONE_PLAIN, "  Size:       %s%s%s",
                screen_size(arena, survey->bytes + survey->database_bytes),
                size ? ", on a volume of " : "", text_or(size, ""));
    screen_line(&session->err, TONE_PLAIN, "  Apps:       %zu enabled%s%s",
                json_count(survey->apps),
                *fetched ? "; without code, and so fetched from the app store: " : "", fetched);
}

/* The flags may have been corrected since, and there is no data yet that a change could harm. */
static json_object *take_up(struct session *session, json_object *earlier, json_object *claim,
                            bool is_dry_run)
{
    struct arena *arena = session->arena;
    json_object *spec = json_at(claim, "spec");

    if (!text_equal(object_annotation(earlier, ANNOTATION_IMPORT_OF),
                    object_annotation(claim, ANNOTATION_IMPORT_OF)) ||
        !json_contains(json_at(earlier, "spec.restoreFrom"), json_at(spec, "restoreFrom"))) {
        error_set(&session->error, NO_REASON,
                  "the Nextcloud %s was made for the import of another source or version; delete "
                  "it, or give another name",
                  object_key(arena, earlier));
        return NULL;
    }
    if (is_dry_run)
        return earlier;
    /* So that a check which has failed, such as that of the database, runs again now. */
    json_object *patch =
        json_build(arena, "{metadata: {uid: %s}, spec: %p}", object_uid(earlier), spec);
    object_set_annotation(patch, API_GROUP "/" REQUEST_RECONCILE,
                          timestamp_format(arena, time(NULL)));
    return session_request(session, KUBE_MERGE,
                           text_format(arena, "%s?fieldManager=kubectl-nextcloud",
                                       kind_path(arena, KIND_CLAIM, object_address(earlier))),
                           patch);
}

int import_verb_run(struct session *session)
{
    struct arena *arena = session->arena;
    json_object *claim = build_objects_claim(arena, &session->options, &session->error), *earlier;
    json_object *spec = json_at(claim, "spec");
    bool is_dry_run = text_is_among(session_flag(session, "dry-run"), TEXTS("client", "server"));
    struct supply supply = {session, .began = clock_steady()};
    struct fit_layers layers = {0};
    struct survey survey;

    if (!claim || !supply_check_flags(session->options.flags, &session->error))
        return EXIT_USAGE;
    /* What is quick comes first, since reading the source may take hours. */
    if (!session_connect(session) || !find_earlier(session, &earlier) ||
        !read_layers(session, spec, &layers) || !check_database_secret(session) ||
        (!earlier && !create_submit(session, claim, true)))
        return EXIT_ERROR;
    follow_catch_signals();
    screen_line(&session->err, TONE_PLAIN, "Checking %s", supply_describe(&supply));
    if (!supply_survey(&supply, &survey) ||
        !fit_spec(arena, spec, &survey, &layers, &session->error))
        return follow_is_stopped() ? EXIT_INTERRUPTED : EXIT_ERROR;
    show_survey(session, &survey, spec);
    if (!find_earlier(session, &earlier)) /* another run may have filled it meanwhile */
        return EXIT_ERROR;

    object_set_annotation(claim, ANNOTATION_IMPORT_OF, survey.identity);
    json_object *made = earlier ? take_up(session, earlier, claim, is_dry_run)
                                : create_submit(session, claim, is_dry_run);
    if (!made)
        return EXIT_ERROR;
    if (is_dry_run)
        return create_print_manifest(session, claim);
    screen_line(&session->err, TONE_PLAIN, "Nextcloud %s %s", object_key(arena, made),
                earlier ? "is from an earlier run; going on with it" : "created");
    return upload_run(&supply, &survey, made, earlier);
}
