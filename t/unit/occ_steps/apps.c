/* What a spec declares of apps, the hook made from that, and how occ's list compares with it. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/occ_steps/start_script.h"

static const struct occ_done nothing_done;

TEST(declared_and_counted)
{
    static const struct {
        const char *spec, *declared;
        long count;
    } rows[] = {
        {"{}", NULL, 0},
        {"{apps: {}}", "{}", 0},
        {"{apps: {deck: {}, mail: {enabled: false}}}", "{deck: true, mail: false}", 2},
        {"{apps: {custom: {a: {}, Any Name: {appId: b, enabled: false}}}}", "{a: true, b: false}",
         2},
        {"{apps: {custom: {custom: {}}}}", "{custom: true}", 1},
        {"{apps: {deck: {}, custom: {deck: {}}}}", "{deck: true}", 2},
        {"{apps: {user_oidc: {}, custom: {user_oidc: {}, sso: {appId: user_oidc}}}}", "{}", 0},
    };

    array_each (row, rows) {
        json_object *spec = tree(row->spec);
        about(row->spec);
        expect(apps_validate(spec, error));
        expect_json(apps_declared(arena, spec), row->declared);
        expect_number(apps_count(spec), row->count);
    }
}

TEST(entries_that_disagree)
{
    expect(!apps_validate(tree("{apps: {deck: {}, custom: {x: {appId: deck, enabled: false}}}}"),
                          error));
    expect_mention(error->text, "spec.apps.deck and spec.apps.custom.x");
    about("the reserved app is left out, whatever is said of it");
    expect(apps_validate(tree("{apps: {user_oidc: {}, custom: {user_oidc: {enabled: false}}}}"),
                         error));
}

TEST(what_is_no_id_is_refused_and_stays_out_of_the_hook)
{
    static const char *const ids[] = {"",    "-f",  "a b", "a\n",  "a\nreboot", "a'",
                                      "a\"", "a;b", "a.b", "../a", "$(id)",     "`id`"};
    const char *empty = start_script_build(arena, NULL, NULL, &nothing_done);

    array_each (id, ids) {
        json_object *spec = json_build(arena, "{apps: {custom: {%s: {}}}}", *id);
        about(*id);
        expect_text(outcome(apps_validate(spec, error), error), "InvalidSpec");
        expect_text(start_script_build(arena, apps_declared(arena, spec), NULL, &nothing_done),
                    empty);
    }
}

TEST(every_line_of_the_hook_may_fail)
{
    const char *script =
        start_script_build(arena, tree("{deck: true, mail: false}"), NULL, &nothing_done);

    expect_mention(script, " occ app:install deck --keep-disabled || true\n");
    expect_mention(script, " occ app:enable deck || true\n");
    expect_mention(script, " occ app:disable mail || true\n");
    expect_no_mention(script, "app:install mail");
}

TEST(the_hook_forgets_only_the_redis_settings_that_the_spec_does_not_give)
{
    static const struct example rows[] = {
        {"{}", "\nforget_redis redis memcache.distributed memcache.locking || true\n"},
        {"{redis: {timeout: 1}}", "\nforget_redis memcache.distributed memcache.locking || true\n"},
        {"{redis: {}, memcache.distributed: a, memcache.locking: a}", "\nforget_redis || true\n"},
    };

    array_each (row, rows) {
        const char *script =
            start_script_build(arena, NULL, tree(row->given),
                               &(struct occ_done){.keys = tree("{system: {redis: true}}")});
        about(row->given);
        expect_mention(script, row->expected);
        expect_no_mention(script, "occ status");
    }
    about("a Redis that the operator has never set");
    expect_no_mention(
        start_script_build(arena, NULL, NULL, &(struct occ_done){.keys = tree("{system: {}}")}),
        "forget_redis redis");
}

TEST(oidc_drives_its_app)
{
    expect_json(apps_with_oidc(arena, NULL, tree("{enabled: true}")), "{user_oidc: true}");
    expect_json(apps_with_oidc(arena, tree("{a: true}"), tree("{enabled: false}")),
                "{a: true, user_oidc: false}");
    expect_json(apps_with_oidc(arena, tree("{a: true}"), NULL), "{a: true}");
}

TEST(buckets)
{
    static const struct example rows[] = {
        {"{running: true}", "{installed: [running], missing: [], disabled: []}"},
        {"{resting: true}", "{installed: [], missing: [], disabled: [resting]}"},
        {"{absent: true}", "{installed: [], missing: [absent], disabled: []}"},
        {"{running: false}", "{installed: [], missing: [], disabled: [running]}"},
        {"{resting: false, absent: false}", "{installed: [], missing: [], disabled: []}"},
        {"{z: true, a: true, m: true}", "{installed: [], missing: [a, m, z], disabled: []}"},
    };
    json_object *listed = tree("{enabled: {running: 1.0.0}, disabled: {resting: 1.0.0}}");

    array_each (row, rows) {
        about(row->given);
        expect_json(apps_compare(arena, tree(row->given), listed), row->expected);
    }
}

TEST(each_shape_of_the_list)
{
#define ENABLED "{\"enabled\":{\"deck\":\"1.0.0\"},\"disabled\":{\"mail\":\"2.0.0\"}}\n"
    static const struct example rows[] = {
        {ENABLED, "installed"},
        {"{\"enabled\":{\"deck\":\"1.0.0\"},\"disabled\":[]}\n", "installed"},
        {"{\"enabled\":{\"deck\":null},\"disabled\":[]}\n", "installed"},
        {"{\"enabled\":[],\"disabled\":{\"deck\":\"1.1.0 (installed 1.0.0)\"}}\n", "disabled"},
        {"{\"enabled\":[],\"disabled\":[]}\n", "missing"},
        {"\nWarning: PHP Startup: Unable to load 'x' in Unknown on line 0\n" ENABLED, "installed"},
        {"The process control (PCNTL) extensions are required\nAdditionally\n" ENABLED,
         "installed"},
        {"Warnung: ung\xfcltig\n" ENABLED, "installed"},
        {"{\"enabled\":{\"deck\":\"1.0.0\"}}\n"},
        {"{\"enabled\":[\"deck\"],\"disabled\":[]}\n"},
        {"{\"enabled\":{\"deck\":\"1.0.0\"},\"disabled\":{\"ma"},
        {"{\"enabled\":{\"deck\":\"1.0\xff\"},\"disabled\":[]}\n", "installed"},
        {"Enabled:\n  - deck: 1.0.0\nDisabled:\n"},
        {"Cannot write into \"config\" directory!\n"},
        {"An unhandled exception has been thrown:\nStack trace:\n#0 {main}"},
        {""},
    };

    array_each (row, rows) {
        json_object *listed = occ_output_json(arena, row->given);
        about(row->given);
        expect(apps_list_is_sound(listed) == (row->expected != NULL));
        if (row->expected)
            expect_json(json_at(apps_compare(arena, tree("{deck: true}"), listed), row->expected),
                        "[deck]");
    }
}

TEST(settings_of_the_typed_apps)
{
    static const struct example rows[] = {
        {"{spreed: {}, richdocuments: {}}", "{}"},
        {"{richdocuments: {wopiUrl: 'https://o'}}", "{richdocuments: {wopi_url: 'https://o'}}"},
        {"{spreed: {stunServers: ['s:1']}}", "{spreed: {stun_servers: '[\"s:1\"]'}}"},
        {"{spreed: {turnServers: [{server: t, protocols: tcp}]}}",
         "{spreed: {turn_servers: "
         "'[{\"schemes\":\"turn\",\"server\":\"t\",\"secret\":\"T\",\"protocols\":\"tcp\"}]'}}"},
        {"{spreed: {signalingServers: [{server: s}]}}",
         "{spreed: {signaling_servers: "
         "'{\"servers\":[{\"server\":\"s\",\"verify\":true}],\"secret\":\"S\"}'}}"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_json(apps_settings(arena, tree(row->given), "T", "S"), row->expected);
    }
}
