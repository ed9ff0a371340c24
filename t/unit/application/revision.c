/* Helm's stored revisions, and telling ours from anybody else's. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/model/application/revision.h"

static const struct address release = {"team", "app"};

static json_object *secret_with(struct arena *arena, const char *status, const char *manifest)
{
    json_object *content = json_build(
        arena, "{name: 'app', version: 2, info: {status: %s}, manifest: %s}", status, manifest);

    return revision_secret(arena, content, NULL);
}

TEST(a_revision_opens_as_it_was_packed)
{
    json_object *secret = secret_with(arena, "deployed", "text");

    expect_fields(revision_content(arena, secret), "{name: app, manifest: text}");
    expect_json(json_at(secret, "metadata.labels"),
                "{owner: helm, name: app, status: deployed, version: '2'}");
    expect(!revision_content(arena, NULL));
    expect(!revision_content(arena, tree("{data: {release: SDRzSQ==}}"))); /* cut off */
}

TEST(one_that_unpacks_to_too_much_does_not_open)
{
    enum { LENGTH = 17 << 20 };
    char *manifest = memset(arena_alloc(arena, LENGTH + 1), 'a', LENGTH);

    expect(!revision_content(arena, secret_with(arena, "deployed", manifest)));
}

TEST(a_number_is_one_that_helm_can_count_on_from)
{
    static const struct {
        const char *label;
        long number;
    } cases[] = {{"7", 7}, {"07", 0}, {"0", 0}, {"x", 0}, {NULL, 0}, {"9223372036854775807", 0}};

    array_each (each, cases)
        expect_number(
            revision_number(json_build(arena, "{metadata: {labels: {version: %s}}}", each->label)),
            each->number);
}

TEST(a_secret_is_read_from_protobuf_or_json)
{
    static const char wire[] = "k8s\0"
                               "\x0a\x00"
                               "\x12\x19"
                               "\x0a\x0d"
                               "\x0a\x01n"
                               "\x38\x00"
                               "\x5a\x06\x0a\x01k\x12\x01v"
                               "\x12\x08\x0a\x01r\x12\x03xyz";
    const char *json = "{\"metadata\": {\"name\": \"n\"}}";

    expect_fields(revision_from_request(arena, wire, sizeof wire - 1),
                  "{metadata: {name: n, labels: {k: v}}, data: {r: eHl6}}");
    for (size_t length = 0; length < sizeof wire - 1; length++)
        expect(!revision_from_request(arena, wire, length));
    expect_text(object_name(revision_from_request(arena, json, strlen(json))), "n");
}

TEST(only_a_form_that_we_never_wrote_counts_as_changed)
{
    json_object *pending = secret_with(arena, "pending-upgrade", "a");
    json_object *deployed = secret_with(arena, "deployed", "a");
    json_object *begun = revision_to_keep(arena, release, pending, pending, NULL);
    json_object *done = revision_to_keep(arena, release, deployed, deployed, begun);
    const struct {
        const char *story;
        json_object *kept, *shown;
        enum standing standing;
    } cases[] = {
        {"as written", done, revision_to_show(arena, release, done), STANDING_SAME},
        {"restored", done,
         json_merge(arena, deployed, tree("{metadata: {uid: u, labels: {a: b}}}")), STANDING_SAME},
        {"died before the first showing", begun, NULL, STANDING_BEHIND},
        {"died before the second", done, pending, STANDING_BEHIND},
        {"edited", done, secret_with(arena, "deployed", "b"), STANDING_CHANGED},
        {"relabelled", done, json_merge(arena, deployed, tree("{metadata: {labels: {status: x}}}")),
         STANDING_CHANGED},
        {"deleted", done, NULL, STANDING_CHANGED},
        {"added", NULL, deployed, STANDING_CHANGED},
    };

    array_each (each, cases) {
        about(each->story);
        expect_number(revision_standing(arena, each->kept, each->shown), each->standing);
    }
}

TEST(a_placeholder_takes_nothing_that_helm_acts_on)
{
    json_object *claimed =
        tree("{name: other, namespace: kube-system, version: 9, manifest: theirs,"
             " hooks: [{}], info: {status: deployed, first_deployed: never}}");

    expect_json(revision_placeholder(arena, release, 2, claimed, "ours"),
                "{name: app, namespace: team, version: 2, info: {status: failed}, manifest: ours}");
}

TEST(a_claim_matches_only_what_the_chart_gives)
{
    const char *rendered = "{name: app, namespace: team, version: 1, config: {a: 1}, manifest: m,"
                           " hooks: [{name: h, events: [pre-install], manifest: x}]}";
    static const struct {
        const char *change;
        bool matches;
    } cases[] = {
        {"{}", true},
        {"{hooks: [{name: h, events: [pre-install], manifest: x, last_run: {phase: a}}]}", true},
        {"{hooks: [{name: h, events: [pre-delete], manifest: x}]}", false},
        {"{hooks: [{name: h, events: [pre-install], manifest: y}]}", false},
        {"{hooks: []}", false},
        {"{manifest: n}", false},
        {"{namespace: kube-system}", false},
        {"{config: {a: 2}}", false},
    };

    array_each (each, cases) {
        about(each->change);
        expect_number(revision_matches(arena, tree_over(rendered, each->change), tree(rendered),
                                       tree(rendered)),
                      each->matches);
    }
}
