/*
 * What earlier releases have stored for their instances. Today's code must read all of it and come
 * to the same results, since any other result would restart or reconfigure a running tenant.
 */
#include "t/unit/harness.h"

#include <glob.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/https.h"
#include "lib/model/instance/occ_steps/occ_steps.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/upgrade.h"
#include "lib/model/instance/values.h"
#include "lib/model/instance/version.h"
#include "lib/model/pool/binding.h"

/* [{path, instance, record, profile, versionMap, credentials}]; see fixtures/README.md. */
static json_object *fixtures(struct arena *arena, struct error *error)
{
    json_object *all = json_build(arena, "[]");
    glob_t found = {0};

    expect(glob(SOURCE_ROOT "/t/unit/fixtures/*/*.json", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *text = text_or(file_read(arena, found.gl_pathv[i], error), "");
        json_object *fixture = json_parse(arena, text, strlen(text), error);
        expect(fixture);
        json_append(all,
                    json_merge(arena, fixture, json_build(arena, "{path: %s}", found.gl_pathv[i])));
    }
    globfree(&found);
    return all;
}

static json_object *recorded(struct arena *arena, json_object *fixture, const char *key)
{
    return record_get(arena, json_at(fixture, "record"), key);
}

static json_object *effective_spec(struct arena *arena, json_object *fixture, struct error *error)
{
    json_object *effective =
        spec_resolve(arena, json_at(fixture, "instance.spec"), json_at(fixture, "profile"), error);

    expect(effective);
    return effective;
}

static void expect_same(struct arena *arena, json_object *stored, json_object *computed)
{
    expect(stored && computed);
    expect_json(json_diff(arena, stored, computed), "{}");
}

TEST(every_record_opens_whole)
{
    json_each (fixture, fixtures(arena, error)) {
        about(json_text(fixture, "path"));
        expect(record_check(json_at(fixture, "record"), error));
        expect(json_flag(recorded(arena, fixture, "applied"), "installed", false));
        json_each_member (key, json_at(fixture, "record.data"))
            expect_text(json_print(arena, recorded(arena, fixture, key.key)),
                        json_text(key.value, ""));
    }
}

static json_object *migrated_record(struct arena *arena, json_object *fixture)
{
    json_object *record = json_at(fixture, "record");

    return record_needs_migration(record)
               ? record_migrate(arena, record, json_at(fixture, "instance"), NULL)
               : record;
}

TEST(a_migration_loses_nothing_and_is_done_once)
{
    json_each (fixture, fixtures(arena, error)) {
        json_object *migrated = migrated_record(arena, fixture);

        about(json_text(fixture, "path"));
        expect(json_contains(migrated, json_at(fixture, "record")));
        expect(record_check(migrated, error));
        expect(!record_needs_migration(migrated));
        expect_text(json_text(record_get(arena, migrated, "layers"), "profile"),
                    object_name(json_at(fixture, "profile")));
    }
}

TEST(the_url_is_the_same_until_a_certificate_comes)
{
    json_each (fixture, fixtures(arena, error)) {
        about(json_text(fixture, "path"));
        json_object *effective = effective_spec(arena, fixture, error);
        json_object *plain = record_get(arena, migrated_record(arena, fixture), "plainHttp");

        if (https_needs_certificate(effective, json_text(plain, "host")))
            https_postpone(effective);
        expect_text(spec_url(arena, effective), json_text(fixture, "instance.status.desired.url"));
    }
}

TEST(the_data_stays_where_it_is)
{
    json_each (fixture, fixtures(arena, error)) {
        json_object *placement = recorded(arena, fixture, "placement");

        about(json_text(fixture, "path"));
        expect_same(arena, placement,
                    placement_decide(arena, effective_spec(arena, fixture, error),
                                     json_at(fixture, "credentials"), placement, error));
    }
}

TEST(the_pin_stands_and_only_an_upgrade_that_had_begun_goes_on)
{
    json_each (fixture, fixtures(arena, error)) {
        about(json_text(fixture, "path"));
        json_object *instance = json_at(fixture, "instance");
        json_object *pin = recorded(arena, fixture, "version");
        struct upgrade upgrade = {0};
        struct upgrade_facts facts = {
            .effective = effective_spec(arena, fixture, error),
            .applied = recorded(arena, fixture, "applied"),
            .version_map = json_at(fixture, "versionMap"),
            .request = request_read(arena, instance, REQUEST_MAINTENANCE),
        };
        struct pin_facts pinning = {
            .pinned = pin,
            .map = facts.version_map,
            .requested = json_text(facts.effective, "version"),
            .installed = json_text(facts.applied, "version"),
        };

        facts.pin = version_decide(arena, &pinning, error);
        expect(facts.pin && upgrade_decide(arena, &facts, &upgrade, error));
        expect_same(arena, pin, upgrade.pin);
        expect(!upgrade.next);
        expect(upgrade.in_flight == text_equal(json_text(instance, "status.phase"), "Upgrading"));
    }
}

TEST(the_helm_values_and_the_release_digest_are_the_same)
{
    json_each (fixture, fixtures(arena, error)) {
        about(json_text(fixture, "path"));
        json_object *instance = json_at(fixture, "instance");
        json_object *stored = recorded(arena, fixture, "release");
        /* It is a digest of passwords, which a fixture does not hold. */
        json_object *credentials =
            json_member(json_at(stored, "values.podAnnotations"), API_GROUP "/credentials");
        struct values_input input = {
            .instance = object_address(instance),
            .effective = effective_spec(arena, fixture, error),
            .pin = recorded(arena, fixture, "version"),
            .placement = recorded(arena, fixture, "placement"),
            .credentials = json_text(credentials, ""),
        };
        json_object *release =
            json_build(arena, "{chartVersion: %s, values: %p, reconcile: %p}",
                       json_text(input.pin, "chartVersion"), values_build(arena, &input),
                       request_read(arena, instance, REQUEST_RECONCILE));

        expect_same(arena, stored, release);
        expect_text(json_digest(arena, release), json_text(instance, "status.desired.release"));
    }
}

TEST(the_configuration_digest_is_the_same)
{
    json_each (fixture, fixtures(arena, error)) {
        json_object *instance = json_at(fixture, "instance");
        struct record record;

        about(json_text(fixture, "path"));
        expect(record_parse(arena, json_at(fixture, "record"), &record, error));
        /* The Secrets' digests are of passwords, which a fixture does not hold. */
        json_object *stored = record.wanted;
        struct occ_wanted_facts facts = {
            .effective = effective_spec(arena, fixture, error),
            .copies = json_build(arena, "{mail: %p, oidc: %p}", json_at(stored, "mail"),
                                 json_at(stored, "oidc.clientSecret")),
            .initial_admin = json_at(stored, "admin"),
            .reconcile = request_read(arena, instance, REQUEST_RECONCILE),
            .released = &record.released,
        };

        occ_steps_update_wanted(arena, occ_steps, &facts, &record);
        expect(json_contains(record.wanted, stored));
        expect_text(occ_wanted_digest(arena, &record, json_text(instance, "status.desired.url"),
                                      binding_mark(arena, instance)),
                    json_text(instance, "status.desired.configuration"));
    }
}
