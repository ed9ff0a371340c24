/* What the theming step sets and resets, from one spec to the next. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/step_theming.h"
#include "t/unit/occ_steps/conversation.h"

static const struct configure_plan configure = {.configure = true};

/* In `theming`, @ stands for an image's copy. */
static struct conversation apply(struct arena *arena, const char *theming, const char *more,
                                 json_object *applied, struct saying saying)
{
    json_object *wanted = tree(theming);
    const char *digest = json_digest(arena, tree("{image: cGl4ZWxz}"));

    json_each_member (field, tree(theming))
        if (text_equal(json_text(field.value, ""), "@"))
            json_put(wanted, field.key,
                     json_build(arena, "{secret: 'picture', digest: %s}", digest));
    json_object *setup = json_merge(arena, json_build(arena, "{theming: %p}", wanted), tree(more));
    struct scene scene = {
        json_print(arena, setup), applied ? json_print(arena, applied) : NULL, {saying}};
    return conversation_for(arena, &scene, configure);
}

/* KEY=VALUE, or KEY alone for a reset. */
static const char *changes_of(struct arena *arena, struct conversation held)
{
    json_object *words = json_build(arena, "[]");

    json_each (change, json_at(json_find(held.calls, "command", "theming"), "input.changes")) {
        const char *value = json_text(change, "value");
        json_append(words, json_string(arena, text_format(arena, "%s%s%s", json_text(change, "key"),
                                                          value ? "=" : "", text_or(value, ""))));
    }
    return json_join(arena, words, " ");
}

TEST(only_what_has_changed_is_set_and_only_what_was_set_is_reset)
{
    static const struct {
        const char *before, *after, *changes, *more;
    } rows[] = {
        {NULL, NULL, ""},
        {NULL, "{backgroundColor: '#123', name: A, background: '@'}",
         "background=cGl4ZWxz name=A background_color=#123"},
        {"{name: A, logo: '@'}", "{name: A, logo: '@'}", ""},
        {"{name: A, logo: '@'}", "{name: B, logo: '@', slogan: ''}", "name=B slogan="},
        {"{name: A, logo: '@', url: u}", "{name: A}", "logo url"},
        {"{primaryColor: '#123'}", NULL, "primary_color"},
        {"{backgroundColor: '#123', background: '@'}", "{backgroundColor: '#123'}",
         "background background_color=#123"},
        {"{logo: '@'}", "{logo: {kept: true}}", ""},
        {NULL, "{logo: {kept: true}}", ""},
        {"{name: A, logo: '@'}", "{name: A, logo: '@'}", "logo=cGl4ZWxz name=A",
         "{reconcile: {value: now}}"},
    };

    array_each (row, rows) {
        struct conversation first = apply(arena, row->before, NULL, NULL, (struct saying){0});
        struct conversation second =
            apply(arena, row->after, row->more, first.applied, (struct saying){0});
        about(text_format(arena, "row %td", row - rows));
        expect_text(second.outcome, "ok");
        expect_text(changes_of(arena, second), row->changes);
        expect_text(
            apply(arena, row->after, row->more, second.applied, (struct saying){0}).commands,
            "settings");
    }
}

TEST(a_change_that_was_cut_off_is_undone_when_it_is_taken_back)
{
    struct conversation first = apply(arena, "{name: A}", NULL, NULL, (struct saying){0});
    struct conversation cut =
        apply(arena, "{name: B, url: u}", NULL, first.applied, (struct saying){"theming", CUT_OFF});
    json_object *saved = json_at(json_element(cut.calls, 0), "applied");

    expect_text(cut.outcome, "failure");
    expect_text(changes_of(arena, apply(arena, "{name: A}", NULL, saved, (struct saying){0})),
                "name=A url");
}

TEST(a_refused_image_is_named_and_keeps_the_host_closed)
{
    struct saying refusal = {"theming", 0,
                             "\n{\"refused\":\"favicon\",\"type\":\"image/svg+xml\"}\n"};
    struct conversation held = apply(arena, "{favicon: '@'}", NULL, NULL, refusal);

    expect_text(held.commands, "theming");
    expect_text(held.outcome, "ImageInvalid");
    expect_mention(held.error, "spec.theming.favicon is image/svg+xml");
}

TEST(a_copy_that_is_not_the_wanted_one_is_not_used)
{
    struct conversation held =
        apply(arena, "{logo: {secret: picture, digest: other}}", NULL, NULL, (struct saying){0});

    expect_text(held.commands, "");
    expect_text(held.outcome, "failure");
}

TEST(spec_settings_have_the_last_word_until_they_let_go)
{
    struct occ_wanted_facts facts = {
        tree("{theming: {name: A, url: u}, settings: {apps: {theming: {name: B}}}}")};
    struct conversation held =
        apply(arena, "{name: A}", NULL,
              tree("{keys: {apps: {theming: {name: true, slogan: true}}}}"), (struct saying){0});

    expect_json(step_theming_want(arena, &facts), "{url: u}");
    expect_json(json_at(json_find(held.calls, "command", "settings"), "input.apps"),
                "{theming: {slogan: null}}");
}
