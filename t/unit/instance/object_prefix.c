/* Which prefix an instance gets from its Secret, and that it never moves. */
#include "t/unit/harness.h"

#include "lib/model/instance/bucket_hook.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/parts/part.h"

#define INSTANCE "{metadata: {namespace: ns, name: nc}}"

static json_object *secret_with(struct arena *arena, const char *prefix)
{
    return part_new_secret(arena, tree(INSTANCE), "keys",
                           json_build(arena, "{prefix: %s}", prefix));
}

TEST(a_prefix_is_read_as_people_write_it)
{
    static const struct example rows[] = {
        {"a", "a/"},
        {"tenants/0042/", "tenants/0042/"},
        {" /a/b\r\n", "a/b/"},
        {"", "none"},
        {"/", "none"},
        {"a//b", "SecretInvalid"},
        {"a/../b", "SecretInvalid"},
        {"//", "SecretInvalid"},
        {"a/*", "SecretInvalid"},
        {"$(HOME)", "SecretInvalid"},
        {"-a", "SecretInvalid"},
        {"1/2/3/4/5/6/7/8/9", "SecretInvalid"},
    };

    array_each (row, rows) {
        const char *prefix;
        about(row->given);
        bool is_read = object_prefix_read(arena, secret_with(arena, row->given), &prefix, error);
        expect_text(is_read ? text_or(prefix, "none") : outcome(false, error), row->expected);
    }
}

TEST(the_prefix_follows_the_secret_until_there_may_be_files)
{
    enum { FIXED = 1, SHARED = 2, OLD_KEY = 4 };
    static const struct {
        const char *name, *noted, *given;
        int flags;
        const char *expected, *in_copy;
    } rows[] = {
        {"new", NULL, NULL, 0, "ns/nc/"},
        {"new, with one", NULL, "a", 0, "a/", "a/"},
        {"corrected", "a/", "b", 0, "b/", "b/"},
        {"shared", NULL, "a", SHARED, "a/ns/nc/", "a/ns/nc/"},
        {"unchanged", "a/", "a", FIXED | OLD_KEY, "a/", "a/"},
        {"changed", "a/", "b", FIXED | OLD_KEY, "DataWouldMove"},
        {"removed", "a/", NULL, FIXED, "DataWouldMove"},
        {"added", "ns/nc/", "a", FIXED | OLD_KEY, "DataWouldMove"},
        {"a key for where it is", NULL, "ns/nc", FIXED, "ns/nc/", "ns/nc/"},
        {"a key for elsewhere", NULL, "a", FIXED, "DataWouldMove"},
        {"what an earlier operator passed over", NULL, "any thing", FIXED | OLD_KEY, "ns/nc/"},
    };

    array_each (row, rows) {
        struct record record = {.object_prefix = row->noted};
        json_object *login = tree("{}");
        struct object_prefix_facts facts = {tree(INSTANCE), secret_with(arena, row->given),
                                            row->flags & FIXED, row->flags & SHARED,
                                            row->flags & OLD_KEY};
        about(row->name);
        expect_text(object_prefix_settle(arena, &facts, &record, login, error)
                        ? object_prefix_of(arena, object_address(facts.instance), &record)
                        : outcome(false, error),
                    row->expected);
        expect_text(text_or(json_text(login, "prefix"), "-"), text_or(row->in_copy, "-"));
    }
}

TEST(the_bucket_is_not_asked_for_from_the_first_start_on)
{
    json_object *values =
        tree("{nextcloud: {hooks: {before-starting: \"#!/bin/bash\\nphp occ\\n\"}}}");

    bucket_hook_add(arena, values);
    expect_number(json_count(json_at(values, "nextcloud.hooks")), 3);
    expect(text_matches(json_text(values, "nextcloud.hooks.pre-installation"),
                        "^#!/bin/sh\n.*verify_bucket_exists"));
    expect(text_matches(json_text(values, "nextcloud.hooks.before-starting"),
                        "^#!/bin/bash\n.*verify_bucket_exists.*\nphp occ\n$"));
}
