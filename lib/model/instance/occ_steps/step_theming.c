/* Which of the theming app's values to set and to reset, in one call. */
#include "lib/model/instance/occ_steps/step_theming.h"

#include "lib/model/instance/image.h"

/* Images come first, since a new background brings a colour of its own. */
static const struct field {
    const char *name;
    const char *key; /* in the theming app */
} fields[] = {
    {"logo", "logo"},
    {"favicon", "favicon"},
    {"background", "background"},
    {"name", "name"},
    {"slogan", "slogan"},
    {"url", "url"},
    {"imprintUrl", "imprintUrl"},
    {"privacyUrl", "privacyUrl"},
    {"primaryColor", "primary_color"},
    {"backgroundColor", "background_color"},
};

static bool is_image(const struct field *field)
{
    return text_is_among(field->name, IMAGE_NAMES);
}

json_object *step_theming_want(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *theming = json_at(facts->effective, "theming"), *wanted = json_build(arena, "{}");
    json_object *last_word = json_at(facts->effective, "settings.apps.theming");

    array_each (field, fields)
        if (is_image(field))
            json_put(wanted, field->name, json_member(facts->images, field->name));
        else if (!json_member(last_word, field->key))
            json_put(wanted, field->name, json_member(theming, field->name));
    return json_count(wanted) > 0 ? wanted : NULL;
}

/* NULL while nothing is wanted. The name of an image's copy is left out: a restore changes it. */
static json_object *digest_of(struct occ_dialog *dialog, json_object *theming,
                              const struct field *field)
{
    struct arena *arena = dialog->arena;
    json_object *value = json_member(theming, field->name);

    if (!value)
        return NULL;
    if (json_flag(value, "kept", false))
        return json_member(dialog->done.theming, field->name);
    bool follows_background = text_equal(field->name, "backgroundColor");
    json_object *all = json_build(arena, "{value: %p, background: %p, reconcile: %p}",
                                  is_image(field) ? json_at(value, "digest") : value,
                                  follows_background ? json_at(theming, "background.digest") : NULL,
                                  dialog->wanted.reconcile);
    return json_string(arena, json_digest(arena, all));
}

static json_object *read_image(struct occ_dialog *dialog, json_object *copy)
{
    json_object *secret = occ_dialog_read_secret(dialog, json_text(copy, "secret"));
    json_object *data = json_at(secret, "data");

    if (secret && text_equal(json_digest(dialog->arena, data), json_text(copy, "digest")))
        return json_member(data, IMAGE_COPY_KEY);
    if (secret)
        error_set(&dialog->error, NO_REASON, "the image in the Secret %s has just changed",
                  json_text(copy, "secret"));
    return NULL;
}

/* A change without a value resets its key. */
static bool add_change(struct occ_dialog *dialog, json_object *changes, const struct field *field,
                       json_object *value)
{
    json_object *given = value && is_image(field) ? read_image(dialog, value) : value;

    json_append(changes, json_build(dialog->arena, "{key: %s, isImage: %p, value: %p}", field->key,
                                    json_boolean(dialog->arena, is_image(field)), given));
    return given || !value;
}

static bool send(struct occ_dialog *dialog, json_object *changes)
{
    struct arena *arena = dialog->arena;
    const char *order = json_print(arena, json_build(arena, "{changes: %p}", changes));

    if (!occ_dialog_call(dialog, (struct occ_call){.program = PROGRAM_THEMING, .input = order}))
        return false;
    json_object *answer = occ_dialog_json(dialog);
    if (!answer)
        return occ_dialog_complain(dialog, NO_REASON, "cannot apply spec.theming");
    return !json_at(answer, "refused") ||
           refuse(
               &dialog->error, REASON_IMAGE_INVALID,
               "spec.theming.%.20s is %.80s, which this Nextcloud does not take there; use a PNG",
               text_or(json_text(answer, "refused"), ""),
               text_or(json_text(answer, "type"), "of an unknown type"));
}

bool step_theming_apply(struct occ_dialog *dialog, json_object *theming)
{
    struct arena *arena = dialog->arena;
    json_object *before = dialog->done.theming, *changes = json_build(arena, "[]");
    json_object *meanwhile = json_merge(arena, NULL, before), *afterwards = json_build(arena, "{}");

    array_each (field, fields) {
        json_object *value = json_member(theming, field->name);
        json_object *digest = digest_of(dialog, theming, field);
        json_put(afterwards, field->name, digest);
        if (json_equal(digest, json_member(before, field->name)))
            continue;
        if (!add_change(dialog, changes, field, value))
            return false;
        json_put(meanwhile, field->name, json_string(arena, "begun"));
        if (value)
            occ_dialog_take_over_setting(dialog, "theming", field->key);
    }
    if (json_count(changes) == 0)
        return true;
    dialog->done.theming = meanwhile;
    if (!send(dialog, changes))
        return false;
    dialog->done.theming = json_count(afterwards) > 0 ? afterwards : NULL;
    return true;
}
