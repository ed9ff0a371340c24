/* Which fields a tenant may set. */
#include "t/unit/harness.h"

#include "lib/base/file.h"
#include "lib/base/yaml.h"
#include "lib/config/config.h"
#include "lib/model/instance/spec_fields.h"

#define LENIENT \
    "{nextcloud: {tenants: {allow: [helm, settings.system], ingressAnnotations: [a.io/listed]}}}"

TEST(what_a_tenant_may_say)
{
    static const struct {
        const char *spec;
        bool by_default, when_allowed;
    } rows[] = {
        {"{ingress: {host: a.example}, settings: {apps: {a: {k: v}}}}", true, true},
        {"{helm: {values: {a: 1}}}", false, true},
        {"{helm: {}, image: {}, settings: {system: {}}}", true, true},
        {"{image: {tag: x}}", false, false},
        {"{settings: {system: {a: 1}}}", false, true},
        {"{ingress: {annotations: {a.io/listed: x}}}", false, true},
        {"{ingress: {annotations: {a.io/listed: x, a.io/snippet: y}}}", false, false},
        {"{s3: {bucket: theirs}}", false, false},
        {"{s3: {bucket: mine, credentialsSecret: s}}", true, true},
        {"{oidc: {clientSecretRef: {name: s, key: k}}}", true, true},
        {"{apps: {spreed: {stunServers: [a], turnServers: [{server: a}]}}}", true, true},
    };

    array_each (row, rows) {
        about(row->spec);
        expect_number(spec_fields_check_tenant(tree(row->spec), tree("{}"), error),
                      row->by_default);
        expect_number(spec_fields_check_tenant(tree(row->spec), tree(LENIENT), error),
                      row->when_allowed);
    }
}

TEST(a_field_without_a_row_is_refused)
{
    static const struct example rows[] = {
        {"{novel: 1}", "spec.novel is not allowed"},
        {"{novel: {}}", "spec.novel is not allowed"},
        {"{ingress: {host: a.example, novel: false}}", "spec.ingress.novel is not allowed"},
        {"{oidc: {novel: a}}", "spec.oidc.novel is not allowed"},
        {"{version: {novel: a}}", "spec.version.novel is not allowed"},
        {"{apps: {custom: {a: {novel: a}}}}", "spec.apps.custom.a.novel is not allowed"},
        {"{apps: {spreed: {turnServers: [{server: a}, {novel: a}]}}}",
         "spec.apps.spreed.turnServers.novel is not allowed"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(
            outcome(spec_fields_check_tenant(tree(row->given), tree(LENIENT), error), error),
            "FieldNotAllowed");
        expect_mention(error->text, row->expected);
    }
}

/* The schemas of what lies right below a field, by the keys that a row would have. */
static json_object *fields_below(struct arena *arena, json_object *schema)
{
    if (json_at(schema, "items"))
        return fields_below(arena, json_at(schema, "items"));
    if (json_at(schema, "additionalProperties"))
        return json_build(arena, "{%s: %p}", "*", json_at(schema, "additionalProperties"));
    return json_at(schema, "properties");
}

static void compare(struct arena *arena, const char *path, json_object *rows, json_object *schema,
                    struct error *error)
{
    json_object *below = fields_below(arena, schema);

    about(text_format(arena, "%s, which needs both a schema in conf/crds.yaml and a row", path));
    expect(rows && schema);
    if (json_text(rows, "")) {
        about(text_format(arena, "%s, which nextcloud.tenants.allow must accept", path));
        expect(config_parse(
            arena, "test",
            text_format(arena, "nextcloud: {tenants: {allow: [%s]}}", json_text(rows, "")), error));
        return;
    }
    json_each_member (field, json_merge(arena, below, json_count(rows) > 0 ? rows : NULL))
        compare(arena, text_format(arena, "%s.%s", path, field.key), json_member(rows, field.key),
                json_member(below, field.key), error);
}

TEST(the_rows_are_the_fields_of_a_nextcloud)
{
    const char *text = file_read(arena, SOURCE_ROOT "/conf/crds.yaml", error);
    struct yaml crds = {0};

    expect(text && yaml_read(arena, "crds.yaml", text, &crds, error));
    json_object *crd = json_find(json_at(crds.root, "items"), "spec.names.kind", "Nextcloud");
    compare(arena, "spec", spec_fields_tree(arena),
            json_at(json_element(json_at(crd, "spec.versions"), 0),
                    "schema.openAPIV3Schema.properties.spec"),
            error);
}
