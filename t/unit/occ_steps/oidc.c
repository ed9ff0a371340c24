/* Which provider's row serves the spec, and which are retired. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/oidc.h"

#define ROW(id, name, uri, more) \
    "{id: " #id ", providerName: " #name ", discoveryUri: " #uri more "}"
#define ACTIVE(id, name, uri) ROW(id, name, uri, "")
#define RETIRED(id, name, uri) ROW(id, name, uri, ", retired: true")

static const char *in_words(struct arena *arena, const struct oidc_plan *plan)
{
    const char *words = plan->keep ? text_format(arena, "%s %s", plan->moves ? "move" : "keep",
                                                 json_spelling(plan->keep, "id"))
                                   : "none";

    json_each (row, plan->retire)
        words = text_format(arena, "%s, retire %s", words, json_spelling(row, "id"));
    return words;
}

TEST(the_row_for_the_provider_a_here)
{
    static const struct {
        const char *name, *ours, *found, *expected, *refusal;
    } rows[] = {
        {"the first", "", "", "none"},
        {"as it is", "a", ACTIVE(1, a, here), "keep 1"},
        {"renamed", "b", ACTIVE(1, b, here), "move 1"},
        {"at a new address", "a", ROW(1, a, there, ", clientId: c"), "keep 1"},
        {"another under its name", "a", ROW(1, a, there, ", clientId: other"), "none, retire 1"},
        {"another provider", "b", ACTIVE(1, b, there), "none, retire 1"},
        {"it returns", "b", RETIRED(1, a, here) "," ACTIVE(2, b, there), "move 1, retire 2"},
        {"under another name", "", RETIRED(1, b, here), "move 1"},
        {"to a name that another had", "a", RETIRED(1, a, here) "," ACTIVE(2, a, there),
         "move 1, retire 2"},
        {"a name inherits nothing", "", RETIRED(1, a, there), "none"},
        {"left behind by a rename", "b, a", ACTIVE(1, b, here) "," ACTIVE(2, a, here),
         "keep 2, retire 1"},
        {"and named again", "b", RETIRED(1, a, here) "," ACTIVE(2, b, here), "move 1, retire 2"},
        {"or not", "b", RETIRED(1, c, here) "," ACTIVE(2, b, here), "move 2"},
        {"the tenant's", "", ACTIVE(1, b, here), "none"},
        {"the tenant's has the name", "b", ACTIVE(1, a, here) "," ACTIVE(2, b, here), "keep 2",
         "ProviderNameTaken"},
        {"which keeps no other in service", "b", ACTIVE(1, a, there) "," ACTIVE(2, b, there),
         "none, retire 2", "ProviderNameTaken"},
        {"ours, though the record forgot", "", ROW(1, a, here, ", clientId: c"), "keep 1"},
        {"the name is in its accounts", "b", ROW(1, b, here, ", nameInAccounts: true"), "keep 1",
         "ProviderNameFixed"},
    };
    json_object *oidc = tree("{providerName: a, discoveryUri: here, clientId: c}");

    array_each (row, rows) {
        json_object *given =
            tree(text_format(arena, "{providers: [%s], found: [%s]}", row->ours, row->found));
        struct occ_done done = {.providers = json_at(given, "providers")};
        struct oidc_plan plan;
        about(row->name);
        expect_text(
            outcome(oidc_decide(arena, oidc, &done, json_at(given, "found"), &plan, error), error),
            text_or(row->refusal, "ok"));
        expect_text(in_words(arena, &plan), row->expected);
    }
}

TEST(without_a_spec_only_ours_are_retired)
{
    json_object *given = tree("{providers: [a, b], found: [" ACTIVE(1, a, here) "," ACTIVE(
        2, c, here) "," RETIRED(3, b, here) "]}");
    struct occ_done done = {.providers = json_at(given, "providers")};
    struct oidc_plan plan;

    expect(oidc_decide(arena, NULL, &done, json_at(given, "found"), &plan, error));
    expect_text(in_words(arena, &plan), "none, retire 1");
}
