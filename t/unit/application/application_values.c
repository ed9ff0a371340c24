/* Choosing, expanding and vetting an installation's values. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/model/application/application_values.h"

static const char *values_of(struct arena *arena, const char *block, struct error *error)
{
    json_object *cluster = application_values_cluster(
        arena, tree("{cluster: {name: hamburg}, autoscalerVersions: v1.3.9 v1.34.2 v1.35.1}"),
        tree("{gitVersion: v1.34.1-eks-113cf36}"));

    return application_values(arena, json_build(arena, "{spec: {valuesBlock: %s}}", block), NULL,
                              cluster, error);
}

TEST(own_values_replace_the_defaults)
{
    static const struct example rows[] = {
        {"{}", "default: 1"},
        {"{spec: {values: {}, valuesBlock: ''}}", "default: 1"},
        {"{spec: {values: {a: null}}}", "{\"a\":null}"},
        {"{spec: {values: {}, valuesBlock: 'a: yes'}}", "a: yes"},
    };
    json_object *definition = tree("{spec: {defaultValuesBlock: 'default: 1'}}");

    array_each (row, rows) {
        about(row->given);
        expect_text(application_values(arena, tree(row->given), definition, NULL, error),
                    row->expected);
        expect(application_values_need_defaults(tree(row->given), definition) ==
               text_equal(row->expected, "default: 1"));
    }
    expect(!application_values_need_defaults(tree("{}"), NULL));
    expect_text(application_values(arena, tree("{}"), NULL, NULL, error), "");
}

TEST(two_templates_are_expanded)
{
    static const struct example rows[] = {
        {"a: '{{ .Cluster.Name }}-{{.Cluster.Version}}'", "a: 'hamburg-1.34.1'"},
        {"a: '{{ .Cluster.MajorMinorVersion }}'", "a: '1.34'"},
        {"a: '{{ .Cluster.AutoscalerVersion }}'", "a: 'v1.34.2'"},
        {"a: '{{ `{{.Release.Namespace}}` }}'", "a: '{{.Release.Namespace}}'"},
        {"a: '{{ `{{ .Cluster.Name }}` }}'", "a: '{{ .Cluster.Name }}'"},
    };

    array_each (row, rows)
        expect_text(values_of(arena, row->given, error), row->expected);
    expect_fields(application_values_cluster(arena, NULL, tree("{gitVersion: v1.40.3}")),
                  "{AutoscalerVersion: v1.40.0, Name: null}");
    expect_json(application_values_cluster(arena, NULL, tree("{gitVersion: odd}")),
                "{Address: {}}");
}

TEST(only_values_that_mention_the_cluster_need_its_version)
{
    static const struct {
        const char *installation;
        bool mentions;
    } rows[] = {
        {"{}", true},
        {"{spec: {values: {a: b}}}", false},
        {"{spec: {values: {a: ['{{.Cluster.Version}}']}}}", true},
        {"{spec: {valuesBlock: 'a: {{ .Cluster.MajorMinorVersion }}'}}", true},
    };
    json_object *definition = tree("{spec: {defaultValuesBlock: 'a: {{ .Cluster.Version }}'}}");

    array_each (row, rows) {
        about(row->installation);
        expect(application_values_mention_cluster(arena, tree(row->installation), definition) ==
               row->mentions);
    }
}

TEST(all_else_stays_byte_for_byte)
{
    static const char *const blocks[] = {
        "a: '{{ $labels.instance }} {{ .Cluster.Name | upper }} {{ `open }} {{'",
        "a: '{{ `closed` and more }} {{ .Cluster.'",
        "a: 1\n  # {{ .Cluster.Unknown }}\n",
        "\ufeffa: &x {b: 0755}\r\nc: *x\r\nd: &x 1\r\nd: 2\r\n",
        "a: 1\n---\nb: 2\n",
        "# only a comment",
    };

    array_each (block, blocks)
        expect_text(values_of(arena, *block, error), *block);
}

TEST(mistakes_are_refused_with_their_line)
{
    static const struct example rows[] = {
        {"a: 1\nb: 2\n  c: 3", "spec.valuesBlock:3: mapping values are not allowed"},
        {"a:\n\tb: 1", "spec.valuesBlock:2: "},
        {"a: 1\nb: \x01", "spec.valuesBlock:2: control characters"},
        {"a: 1\nb: *nowhere", "spec.valuesBlock:2: this alias has no complete anchor"},
        {"a: &itself [*itself]", "spec.valuesBlock:1: this alias has no complete anchor"},
        {"\n- a", "spec.valuesBlock:2: expected lines"},
        {"a: '{{ .Cluster.Address.AdminToken }}'", ".Cluster.Address.AdminToken has no value"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(outcome(values_of(arena, row->given, error), error), "InstallationFailed");
        expect_mention(error->text, row->expected);
    }
}

TEST(a_nul_does_not_cut_the_block_short)
{
    static const char text[] = "{\"spec\": {\"valuesBlock\": \"a: 1\\n\\u0000b: 2\"}}";

    expect(!application_values(arena, json_parse(arena, text, strlen(text), error), NULL, NULL,
                               error));
    expect_mention(error->text, "holds a NUL byte");
}

TEST(size_and_depth_are_bounded)
{
    const char *bomb = "a0: &a0 x\n", *deep = "a: ";

    for (int i = 0; i < 200; i++) {
        bomb = text_format(arena, "%sa%d: &a%d [*a%d, *a%d]\n", bomb, i + 1, i + 1, i, i);
        deep = text_format(arena, "%s[", deep);
    }
    expect(!values_of(arena, bomb, error));
    expect_mention(error->text, "too large once its aliases are expanded");
    expect(!values_of(arena, deep, error));
    expect_mention(error->text, "nested too deeply");
}
