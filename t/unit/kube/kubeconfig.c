/* Kubeconfig files and exec plugins' answers. Nothing here opens a connection. */
#include "t/unit/harness.h"

#include "lib/kube/access.h"
#include "lib/kube/kubeconfig.h"

#define CLUSTER "{server: 'https://api.example:6443/'}"
#define PLUGIN_V1 "client.authentication.k8s.io/v1"
#define ANSWER(status) "{kind: ExecCredential, apiVersion: " PLUGIN_V1 ", status: " status "}"

static const char *write_config(struct arena *arena, const char *name, const char *cluster,
                                const char *user)
{
    return scratch_file(
        name,
        text_format(arena,
                    "current-context: x\ncontexts: [{name: x, context: {cluster: c, user: u}}]\n"
                    "clusters: [{name: c, cluster: %s}]\nusers: [{name: u, user: %s}]\n",
                    cluster, user));
}

static json_object *load(struct arena *arena, const char *cluster, const char *user,
                         struct error *error)
{
    return access_find_source(arena, write_config(arena, "config", cluster, user), NULL, error);
}

TEST(a_token_file_lies_beside_it_and_is_read_anew)
{
    json_object *source = load(arena, CLUSTER, "{tokenFile: token}", error);

    scratch_file("token", "first\n");
    expect_fields(access_read(arena, source, error),
                  "{server: 'https://api.example:6443', token: first, insecure: false}");
    scratch_file("token", "second");
    expect_fields(access_read(arena, source, error), "{token: second}");
    scratch_file("token", "two\nlines");
    expect_json(access_read(arena, source, error), NULL);
}

TEST(the_first_definition_wins)
{
    json_object *paths =
        json_build(arena, "[%s, %s]", write_config(arena, "one", CLUSTER, "{token: one}"),
                   write_config(arena, "two", CLUSTER, "{token: two}"));

    expect_fields(kubeconfig_load(arena, paths, NULL, error), "{token: one}");
    expect_json(kubeconfig_load(arena, paths, "other", error), NULL);
    expect_mention(error->text, "no context \"other\"; use one of: x");
}

TEST(what_cannot_be_honoured_is_refused)
{
    static const struct {
        const char *cluster, *user, *cause;
    } rows[] = {
        {"{server: 'http://api.example'}", "{token: hunter2}", "https://"},
        {"{server: 'https://a.example', certificate-authority: ca, insecure-skip-tls-verify: true}",
         "{token: hunter2}", "insecure-skip-tls-verify"},
        {CLUSTER, "{}", "has no login"},
        {CLUSTER, "{password: hunter2}", "password is not supported"},
        {CLUSTER, "{token: hunter2, as-groups: [a]}", "as-groups is not supported"},
        {CLUSTER, "{auth-provider: {name: oidc}}", "auth-provider is not supported"},
        {CLUSTER, "{client-certificate: crt}", "give both"},
        {CLUSTER, "{client-key-data: hunter2}", "not PEM"},
        {CLUSTER, "{exec: {command: sh}}", "exec.apiVersion"},
        {CLUSTER, "{exec: {apiVersion: " PLUGIN_V1 ", interactiveMode: Always}}", "terminal"},
        {CLUSTER, "{exec: {apiVersion: " PLUGIN_V1 ", command: ./none, installHint: get it}}",
         "get it"},
    };

    array_each (row, rows) {
        about(row->user);
        expect_json(load(arena, row->cluster, row->user, error), NULL);
        expect_mention(error->text, row->cause);
        expect_no_mention(error->text, "hunter2");
    }
}

TEST(a_plugin_gets_its_arguments_and_request)
{
    json_object *source =
        load(arena, CLUSTER,
             "{exec: {apiVersion: " PLUGIN_V1
             ", command: /bin/sh, args: [a b], env: [{name: REGION, value: eu}]}}",
             error);
    struct program program = {0};

    expect(access_plugin(arena, source, &program));
    expect_json(program.arguments, "[/bin/sh, a b]");
    expect_text(json_text(program.environment, "REGION"), "eu");
    expect_json(tree(json_text(program.environment, "KUBERNETES_EXEC_INFO")),
                "{apiVersion: " PLUGIN_V1 ", kind: ExecCredential, spec: {interactive: false}}");
}

TEST(a_plugins_answers)
{
    static const struct example rows[] = {
        {ANSWER("{token: t, expirationTimestamp: later}"), "{token: t, expires: later}"},
        {ANSWER("{clientCertificateData: c, clientKeyData: k}"), "{certificate: c, key: k}"},
        {ANSWER("{clientCertificateData: c}")},
        {ANSWER("{token: ''}")},
        {ANSWER("{token: a b}")},
        {"{kind: ExecCredential, apiVersion: other, status: {token: t}}"},
        {"please log in"},
    };
    json_object *source = tree("{plugin: {apiVersion: " PLUGIN_V1 "}}");

    array_each (row, rows) {
        struct process finished = {.output = json_print(arena, tree(row->given)), .errors = ""};
        about(row->given);
        expect_json(access_read_plugin(arena, source, &finished, error), row->expected);
    }
    struct process failed = {.exit_code = 1, .output = "", .errors = "login expired\n"};
    expect_json(access_read_plugin(arena, source, &failed, error), NULL);
    expect_mention(error->text, "login expired");
}
