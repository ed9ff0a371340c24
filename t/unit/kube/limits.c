/* Each limit: what is just within it passes, and what is just past it is refused by name. */
#include "t/unit/harness.h"

#include <string.h>
#include <sys/resource.h>

#include "ipc/frame.h"
#include "lib/base/file.h"
#include "lib/base/json_scan.h"
#include "lib/base/process.h"
#include "lib/base/yaml.h"
#include "lib/kube/intake.h"
#include "lib/model/api/kind.h"
#include "lib/model/application/application_values.h"
#include "lib/model/application/source.h"
#include "lib/model/instance/command.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/spec_fields.h"
#include "lib/model/instance/spec_size.h"
#include "lib/model/pool/pool_template.h"
#include "supervisor/cache.h"

static const char *times(struct arena *arena, size_t count, const char *piece)
{
    char *text = arena_alloc(arena, count * strlen(piece) + 1), *end = text;

    while (count-- > 0)
        end = stpcpy(end, piece);
    return text;
}

static const char *nested(struct arena *arena, size_t depth, const char *core)
{
    return text_format(arena, "%s%s%s", times(arena, depth, "{\"a\":"), core,
                       times(arena, depth, "}"));
}

static json_object *claim_with(struct arena *arena, const char *values, struct error *error)
{
    const char *text = text_format(
        arena, "{\"spec\":{\"helm\":{\"values\":%s},\"reclaimPolicy\":\"Retain\"}}", values);
    return intake_parse(arena, text, strlen(text), kind_free_form_keys, error);
}

TEST(a_free_form_field_is_left_out_and_the_rest_stays)
{
    const struct example examples[] = {
        {nested(arena, 256, "1"), NULL},
        {nested(arena, 257, "1"), "spec.helm.values is nested more than 256 deep"},
        {nested(arena, 10000, "\"}\\\"\""), "nested"},
        {text_format(arena, "{\"a\":[%s{}]}", times(arena, 19997, "{},")), NULL},
        {text_format(arena, "{\"a\":[%s0]}", times(arena, 19998, "{},")), "more than 200,000"},
    };

    array_each (example, examples) {
        json_object *spec = json_at(claim_with(arena, example->given, error), "spec");
        about(example->expected);
        expect_text(json_text(spec, "reclaimPolicy"), "Retain");
        expect_text(outcome(spec_resolve(arena, spec, NULL, error), error),
                    example->expected ? "TooLarge" : "ok");
        if (example->expected)
            expect_mention(error->text, example->expected);
    }
}

TEST(no_layer_hides_that_a_lower_one_was_left_out)
{
    json_object *claim = claim_with(arena, nested(arena, 257, "1"), error);
    json_object *profile = json_build(arena, "{spec: {defaults: %p}}", json_at(claim, "spec"));

    expect_text(
        outcome(spec_resolve(arena, tree("{helm: {values: {a: 1}}}"), profile, error), error),
        "TooLarge");
}

TEST(the_deepest_field_still_fits_into_a_message)
{
    json_object *spec = json_at(claim_with(arena, nested(arena, 256, "1"), error), "spec");
    json_object *found = json_build(arena, "{objects: [{spec: {template: {spec: %p}}}]}", spec);
    struct buffer *wire = buffer_new(arena, IPC_BUFFER_LIMIT);
    struct message message;

    expect(frame_encode(wire, MESSAGE_FOUND, json_print(arena, found), error) &&
           frame_decode(arena, wire, &message, error) && json_equal(message.body, found));
}

static json_object *spec_of_size(struct arena *arena, const char *path, size_t bytes)
{
    json_object *spec = json_build(arena, "{}");

    json_set(spec, path, json_string(arena, times(arena, bytes, "x")));
    return spec;
}

static json_object *spec_with_name(struct arena *arena, size_t bytes)
{
    return json_build(arena, "{settings: {system: {%s: 1}}}", times(arena, bytes, "x"));
}

TEST(a_spec_has_its_limits_unless_the_instance_has_more_already)
{
    const struct {
        json_object *within, *past, *further;
        const char *words;
    } rows[] = {
        {spec_of_size(arena, "settings.apps.a.b", (512 << 10) - 23),
         spec_of_size(arena, "settings.apps.a.b", (512 << 10) - 22),
         spec_of_size(arena, "settings.apps.a.b", 512 << 10), "together are larger than 512 KiB"},
        {spec_of_size(arena, "helm.values.a", (256 << 10) - 8),
         spec_of_size(arena, "helm.values.a", (256 << 10) - 7),
         spec_of_size(arena, "helm.values.a", 256 << 10), "values is larger than 256 KiB"},
        {spec_with_name(arena, (192 << 10) - 8), spec_with_name(arena, (192 << 10) - 7),
         spec_with_name(arena, 192 << 10),
         "names in spec.settings together are larger than 192 KiB"},
    };

    array_each (row, rows) {
        struct record record = {.wanted = row->past,
                                .release.values = json_at(row->past, "helm.values")};
        about(row->words);
        expect(spec_size_check_growth(row->within, NULL, error));
        expect_text(outcome(spec_size_check_growth(row->past, NULL, error), error), "TooLarge");
        expect_mention(error->text, row->words);
        expect(spec_fields_check_tenant(
            row->past, tree("{nextcloud: {tenants: {allow: [helm, settings.system]}}}"), error));
        expect(spec_size_check_growth(row->past, &record, error));
        expect(!spec_size_check_growth(row->further, &record, error));
    }
}

TEST(a_spec_that_no_record_can_hold_is_always_refused)
{
    json_object *specs[] = {spec_of_size(arena, "settings.apps.a.b", 1 << 20),
                            spec_with_name(arena, 569 << 10)};

    array_each (spec, specs) {
        expect_text(outcome(spec_resolve(arena, *spec, NULL, error), error), "TooLarge");
        expect_text(outcome(spec_fields_check_tenant(*spec, NULL, error), error), "TooLarge");
    }
}

TEST(a_template_has_250_kib)
{
    for (size_t past = 0; past <= 1; past++) {
        json_object *pool = spec_of_size(arena, "spec.template.a", (250 << 10) - 8 + past);
        json_set(pool, "metadata.name", json_string(arena, "p"));
        expect_text(outcome(pool_template_check(pool, error), error), past ? "TooLarge" : "ok");
    }
}

TEST(a_lookup_leaves_out_the_newest_and_always_fits_into_a_message)
{
    const char *fillings[] = {
        text_format(arena, "{\"a\":\"%s\"}", times(arena, 1 << 20, "x")),
        text_format(arena, "{\"a\":[%s{}]}", times(arena, 19000, "{},")),
    };
    json_object *lookup =
        json_build(arena, "{kind: %d, link: %d, target: '', limit: 100}", KIND_INSTANCE, LINK_ALL);

    array_each (filling, fillings) {
        json_object *instance = claim_with(arena, *filling, error);
        struct cache *cache = cache_new();
        for (int i = 10; i < 45; i++) {
            SCOPED_ARENA(scratch);
            json_set(instance, "metadata.name",
                     json_string(scratch, text_format(scratch, "i%d", i)));
            cache_replace(scratch, cache, KIND_INSTANCE, object_name(instance), instance);
        }
        const char *answer = cache_answer(arena, cache, lookup);
        expect(strlen(answer) < IPC_MAX_PAYLOAD);
        expect(json_scan_measure(answer, answer + strlen(answer)).weight < BUDGET_WEIGHT + 100);
        expect(strstr(answer, "\"i10\"") && !strstr(answer, "\"i44\""));
        answer = cache_answer(arena, cache, json_merge(arena, lookup, tree("{brief: true}")));
        expect_number(json_count(json_at(tree(answer), "objects")), 35);
        cache_free(cache);
    }
}

TEST(an_installations_values_have_4_mib)
{
    for (size_t past = 0; past <= 1; past++) {
        const char *block = text_format(arena, "a: %s", times(arena, (4 << 20) - 3 + past, "x"));
        json_object *installation = json_build(arena, "{spec: {valuesBlock: %s}}", block);
        expect((application_values(arena, installation, NULL, NULL, error) == NULL) == past);
    }
    expect_mention(error->text, "larger than 4 MiB");
}

TEST(a_command_has_16_kib)
{
    for (size_t past = 0; past <= 1; past++) {
        json_object *commands = json_build(arena, "[%s]", times(arena, (16 << 10) + past, "'' "));
        expect((command_arguments(arena, commands, error) == NULL) == past);
    }
    expect_mention(error->text, "longer than 16 KiB");
}

TEST(json_from_occ_has_200000_values)
{
    expect(
        occ_output_json(arena, text_format(arena, "{\"a\":[%s{}]}", times(arena, 19997, "{},"))));
    expect(
        !occ_output_json(arena, text_format(arena, "{\"a\":[%s0]}", times(arena, 19998, "{},"))));
}

TEST(a_checkout_has_100000_files_and_1_gib)
{
    const char *folder = "040000 tree 1a       -\ta 9\n", *half = "100644 blob 2b 536870912\tb\n";

    expect(source_check_listing(times(arena, 100000, folder), error));
    expect(!source_check_listing(times(arena, 100001, folder), error));
    expect_mention(error->text, "more than 100,000 files");
    expect(source_check_listing(times(arena, 2, half), error));
    expect(
        !source_check_listing(text_format(arena, "%s%s100644 blob 3c 1\tc\n", half, half), error));
    expect_mention(error->text, "more than 1 GiB");
    expect(!source_check_listing("100644 blob 3c 1\tcut off", error));
}

TEST(a_file_has_16_mib_and_yaml_64_levels)
{
    struct yaml read;

    expect(
        !file_read(arena, scratch_file("large", times(arena, 1 << 20, "sixteen bytes...")), error));
    expect_mention(error->text, "larger than 16 MiB");
    expect(yaml_read(arena, "it", nested(arena, 64, "1"), &read, error));
    expect(!yaml_read(arena, "it", nested(arena, 65, "1"), &read, error));
    expect_mention(error->text, "too deep");
}

TEST(a_child_gets_its_memory_limit)
{
    struct program program = {json_build(arena, "['/bin/sh', '-c', 'ulimit -d']"), .timeout = 60,
                              .memory_limit = 64 << 20};
    struct process process;

    expect(process_run(arena, &program, &process, error));
    expect_text(process.output, "65536\n");
}

static long peak_mebibytes(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss >> 10 : 0;
}

/* A copy for each level or word would take a gigabyte more. */
TEST(memory_follows_size_and_not_size_times_depth_or_count)
{
    const char *core = text_format(arena, "{\"b\":[%s0]}", times(arena, 19000, "{},"));
    json_object *before = claim_with(arena, nested(arena, 250, "{}"), error);
    json_object *after = claim_with(arena, nested(arena, 250, core), error);
    json_object *words = command_split(arena, times(arena, 32000, "a "));
    struct yaml read;
    long peak = peak_mebibytes();

    expect(json_contains(json_diff(arena, before, after),
                         json_pick(arena, after, TEXTS("spec.helm"))));
    expect(!text_equal(json_digest(arena, before), json_digest(arena, after)));
    expect(yaml_read(arena, "it", nested(arena, 60, core), &read, error));
    expect_number(strlen(command_line(arena, words)), 63999);
    expect(peak > 0 && peak_mebibytes() - peak < 600);
}
