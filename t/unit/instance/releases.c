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
#include "lib/model/instance/pin.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/record_migration.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/upgrade.h"
#include "lib/model/pool/binding.h"
#include "t/unit/records.h"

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

static json_object *effective_spec(struct arena *arena, json_object *fixture, struct error *error)
{
    json_object *effective =
        spec_resolve(arena, json_at(fixture, "instance.spec"), json_at(fixture, "profile"), error);

    expect(effective);
    return effective;
}

/* As the instance job leaves it: migrated, saved and read again. */
static struct record migrated(struct arena *arena, json_object *fixture, struct error *error)
{
    struct migration_facts facts = {json_at(fixture, "instance"),
                                    .profile = json_at(fixture, "profile")};
    struct record record;

    expect(record_parse(arena, json_at(fixture, "record"), &record, error));
    if (record_migration_is_due(&record))
        record_migration_apply(arena, &record, &facts);
    expect(record_parse(arena, record_print(arena, &record), &record, error));
    return record;
}

TEST(every_record_opens_whole)
{
    json_each (fixture, fixtures(arena, error)) {
        struct record record, copy;

        about(json_text(fixture, "path"));
        expect(record_parse(arena, json_at(fixture, "record"), &record, error));
        expect(record.done.installed);
        expect(json_equal(record_print(arena, &record), json_at(fixture, "record")));

        /* Printed from the members alone, it lacks nothing but what reads as absent. */
        copy = record;
        copy.object = tree("{}");
        json_object *lost =
            json_diff(arena, record_keys(arena, &copy), record_keys(arena, &record));
        expect(text_matches(json_print(arena, lost), "^([{},]|\"[A-Za-z]+\":|false|0)*$"));
    }
}

TEST(a_migration_loses_nothing)
{
    json_each (fixture, fixtures(arena, error)) {
        struct record before, after = migrated(arena, fixture, error);

        about(json_text(fixture, "path"));
        expect(record_parse(arena, json_at(fixture, "record"), &before, error));
        expect(json_contains(record_keys(arena, &after), record_keys(arena, &before)));
        expect_number(after.format, RECORD_FORMAT);
        expect_text(json_text(after.layers, "profile"), object_name(json_at(fixture, "profile")));
    }
}

TEST(the_url_is_the_same_until_a_certificate_comes)
{
    json_each (fixture, fixtures(arena, error)) {
        about(json_text(fixture, "path"));
        json_object *effective = effective_spec(arena, fixture, error);

        if (https_needs_certificate(effective, migrated(arena, fixture, error).plain_http_host))
            https_postpone(effective);
        expect_text(spec_url(arena, effective), json_text(fixture, "instance.status.desired.url"));
    }
}

TEST(the_data_stays_where_it_is)
{
    json_each (fixture, fixtures(arena, error)) {
        json_object *placement = migrated(arena, fixture, error).placement;

        about(json_text(fixture, "path"));
        expect(json_equal(placement,
                          placement_decide(arena, effective_spec(arena, fixture, error),
                                           json_at(fixture, "credentials"), placement, error)));
    }
}

TEST(the_pin_stands_and_only_an_upgrade_that_had_begun_goes_on)
{
    json_each (fixture, fixtures(arena, error)) {
        about(json_text(fixture, "path"));
        json_object *instance = json_at(fixture, "instance");
        struct record record = migrated(arena, fixture, error);
        struct upgrade upgrade = {0};
        struct upgrade_facts facts = {
            .effective = effective_spec(arena, fixture, error),
            .done = &record.done,
            .version_map = json_at(fixture, "versionMap"),
            .request = request_read(arena, instance, REQUEST_MAINTENANCE),
        };
        struct pin_facts pinning = {
            .pinned = &record.pin,
            .map = facts.version_map,
            .requested = json_text(facts.effective, "version"),
            .installed = record.done.version,
        };

        facts.pin = pin_decide(arena, &pinning, error);
        expect(facts.pin && upgrade_decide(arena, &facts, &upgrade, error));
        record.pin = upgrade.pin;
        expect(json_equal(record_print(arena, &record), record.object));
        expect(!upgrade.next);
        expect(upgrade_is_in_flight(&upgrade) == (phase_of(instance) == PHASE_UPGRADING));
    }
}

static struct release_plan plan_after_migration(struct arena *arena, json_object *fixture,
                                                struct error *error)
{
    struct record record = migrated(arena, fixture, error);
    /* It is a digest of passwords, which a fixture does not hold. */
    json_object *credentials =
        json_member(json_at(record.release.values, "podAnnotations"), ANNOTATION_CREDENTIALS);
    struct release_facts facts = {
        .instance = json_at(fixture, "instance"),
        .effective = effective_spec(arena, fixture, error),
        .profile = json_at(fixture, "profile"),
        .record = &record,
        .pin = &record.pin,
        .credentials = text_or(json_text(fixture, "rotated"), json_text(credentials, "")),
        .installed = true,
    };

    expect_text(release_plan_digest(arena, &record.release),
                json_text(fixture, "instance.status.desired.release"));
    return release_plan_make(arena, &facts);
}

TEST(the_release_stands_unless_a_change_was_pending)
{
    static const struct {
        const char *name, *change;
        enum release_state state;
        bool is_own;
    } rows[] = {
        {"nothing", "{}", RELEASE_OUTDATED},
        {"a profile that was restored", "{profile: {metadata: {uid: another}}}", RELEASE_OUTDATED},
        {"an edit that no pod sees", "{instance: {spec: {database: {deleteOnCleanup: false}}}}",
         RELEASE_OUTDATED},
        {"an edited profile",
         "{profile: {metadata: {generation: 9}, spec: {defaults: {helm: {values: {a: b}}}}}}",
         RELEASE_DUE},
        {"a rotated Secret", "{rotated: digest}", RELEASE_DUE},
        {"an edited spec", "{instance: {spec: {resources: {limits: {cpu: '7'}}}}}", RELEASE_DUE,
         true},
    };

    json_each (fixture, fixtures(arena, error))
        array_each (row, rows) {
            about(text_format(arena, "%s, with %s", json_text(fixture, "path"), row->name));
            struct release_plan plan =
                plan_after_migration(arena, json_merge(arena, fixture, tree(row->change)), error);
            expect_number(plan.state, row->state);
            expect(plan.is_own == row->is_own);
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

TEST(a_change_that_was_pending_can_be_taken_back)
{
    json_each (fixture, fixtures(arena, error)) {
        json_object *edited = json_merge(arena, fixture,
                                         tree("{profile: {metadata: {generation: 8}, spec: "
                                              "{defaults: {helm: {values: {a: b}}}}}}"));
        json_object *reverted =
            json_merge(arena, fixture, tree("{profile: {metadata: {generation: 9}}}"));

        about(json_text(fixture, "path"));
        json_put(reverted, "record", migrated(arena, edited, error).object);
        expect_number(plan_after_migration(arena, reverted, error).state, RELEASE_OUTDATED);
    }
}

TEST(a_corrected_image_that_was_pending_stays_pending)
{
    json_each (fixture, fixtures(arena, error)) {
        struct record record;

        about(json_text(fixture, "path"));
        expect(record_parse(arena, json_at(fixture, "record"), &record, error));
        record.pin.current.image = "corrected:1";
        json_put(fixture, "record", record_print(arena, &record));
        expect_number(plan_after_migration(arena, fixture, error).state, RELEASE_DUE);
    }
}
