/* Asking which apps a major step would disable, and saying so. */
#include "lib/model/instance/occ_steps/app_check.h"

#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/step_apps.h"
#include "lib/model/instance/version_map.h"

#define OR_ACCEPT "or give the annotation " API_GROUP "/" REQUEST_ACCEPT_APPS " a new value"

/* Nextcloud itself waits two minutes for the store. */
enum { CHECK_SECONDS = 300, MOST_APPS = 500 };

/* The old version cannot know of these, and the store has no release for the new one. */
static const struct {
    const char *id;
    long major;
} newly_shipped[] = {{"files_lock", 34}, {"office", 34}};

bool app_check_is_needed(const struct occ_done *done, const char *next)
{
    return next && done->version && version_map_major(next) != version_map_major(done->version);
}

const char *app_check_basis(struct arena *arena, json_object *instance,
                            const struct occ_wanted *wanted, const struct occ_done *done,
                            json_object *finished_commands)
{
    return json_digest(
        arena, json_build(arena, "{apps: %p, oidc: %p, applied: %s, request: %p, commands: %p}",
                          wanted->apps, wanted->oidc, done->apps,
                          request_read(arena, instance, REQUEST_CHECK_APPS), finished_commands));
}

static json_object *new_acceptance(const struct occ_dialog *dialog)
{
    json_object *request = request_read(dialog->arena, dialog->instance, REQUEST_ACCEPT_APPS);
    json_object *spent = json_member(dialog->done.requests, REQUEST_ACCEPT_APPS);

    return request_is_new(request, spent) ? request : NULL;
}

bool app_check_spend_acceptance(struct occ_dialog *dialog)
{
    json_object *request = new_acceptance(dialog);

    if (!request)
        return false;
    dialog->done.requests = json_merge(dialog->arena, NULL, dialog->done.requests);
    json_put(dialog->done.requests, REQUEST_ACCEPT_APPS, request);
    return true;
}

static bool is_sound(json_object *ids)
{
    if (!json_object_is_type(ids, json_type_array) || json_count(ids) > MOST_APPS)
        return false;
    json_each (id, ids)
        if (!apps_id_is_valid(text_or(json_text(id, ""), "")))
            return false;
    return true;
}

/* {stranded, store}, as stranded-apps.php prints it; NULL on failure. */
static json_object *ask(struct occ_dialog *dialog, const char *version)
{
    const char *order =
        json_print(dialog->arena, json_build(dialog->arena, "{version: %s}", version));

    if (!occ_dialog_call(dialog, (struct occ_call){.program = PROGRAM_STRANDED_APPS,
                                                   .input = order,
                                                   .seconds = CHECK_SECONDS}))
        return NULL;
    json_object *answer = occ_dialog_json(dialog);
    if (is_sound(json_at(answer, "stranded")))
        return answer;
    error_set(&dialog->error, NO_REASON, "PHP exited %d and said: %s", dialog->answer.exit_code,
              dialog->answer.gist);
    return NULL;
}

static bool is_no_loss(const struct occ_dialog *dialog, const struct upgrade_note *note,
                       const char *id)
{
    array_each (app, newly_shipped)
        if (text_equal(app->id, id) && app->major == version_map_major(note->version))
            return true;
    return !json_flag(json_member(step_apps_wanted(dialog), id), "", true) ||
           json_find(note->check.accepted, "", id);
}

static const char *describe(struct arena *arena, const char *version, json_object *ids,
                            const char *store)
{
    const char *cause = "has no release of them that fits", *cure = "wait for one";

    if (text_equal(store, "off")) {
        cause = "is switched off";
        cure = "set appstoreenabled to true";
    } else if (!text_equal(store, "answered")) {
        cause = "cannot be reached";
        cure = "let Nextcloud reach it";
    }
    return text_format(arena,
                       "%s would disable the apps %s, since they do not fit it and the app store "
                       "%s; %s, disable them, " OR_ACCEPT " to go on without them",
                       version, text_shorten(arena, json_join(arena, ids, ", "), 1000), cause,
                       cure);
}

/* NULL if there is none. `ids` gets the apps that it is about. */
static const char *find_obstacle(struct occ_dialog *dialog, const struct upgrade_note *note,
                                 json_object *ids)
{
    json_object *answer = ask(dialog, note->version);

    if (!answer && !note->check.accepted)
        return text_format(dialog->arena,
                           "cannot check whether the apps fit %s (%s); mend that, " OR_ACCEPT
                           " to go on unchecked",
                           note->version, dialog->error.text);
    json_each (id, json_at(answer, "stranded"))
        if (!is_no_loss(dialog, note, json_text(id, "")))
            json_append(ids, id);
    if (json_count(ids) == 0)
        return NULL;
    return describe(dialog->arena, note->version, ids, json_text(answer, "store"));
}

/* A Failed instance is looked at every few seconds, and the store's list weighs megabytes. */
static bool last_check_stands(const struct occ_dialog *dialog, const struct upgrade_note *note,
                              const char *basis)
{
    const struct upgrade_note *last = &dialog->done.prepared;

    if (!text_equal(note->check.basis, basis) ||
        (note->turn && !text_equal(note->turn, last->turn)))
        return false;
    return !last->obstacle || (dialog->now < note->check.retry.at && !new_acceptance(dialog));
}

void app_check_run(struct occ_dialog *dialog, struct upgrade_note *note)
{
    json_object *ids = json_build(dialog->arena, "[]");
    const char *basis = app_check_basis(dialog->arena, dialog->instance, &dialog->wanted,
                                        &dialog->done, dialog->finished_commands);

    if (last_check_stands(dialog, note, basis)) {
        note->obstacle = dialog->done.prepared.obstacle;
        return;
    }
    note->obstacle = find_obstacle(dialog, note, ids);
    note->check.basis = basis;
    if (note->obstacle && app_check_spend_acceptance(dialog)) {
        json_each (id, note->check.accepted)
            json_append(ids, id);
        note->check.accepted = ids;
        note->obstacle = NULL;
    }
    if (note->obstacle)
        occ_dialog_back_off(dialog, &note->check.retry);
    else
        note->check.retry = (struct occ_retry){0};
}
