/* Finding credentials, and reading what they hold right now. */
#include "lib/kube/access.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/base64.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/kube/kubeconfig.h"

#define SERVICE_ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount"

enum { PLUGIN_TIMEOUT = 60 };

static json_object *source_in_pod(struct arena *arena, const char *host, struct error *error)
{
    const char *port = text_or(getenv("KUBERNETES_SERVICE_PORT"), "443");
    const char *namespace = file_read(arena, SERVICE_ACCOUNT "/namespace", error);

    if (!namespace) {
        error_add_context(error, "the pod needs automountServiceAccountToken");
        return NULL;
    }
    return json_build(
        arena, "{server: %s, authorityFile: %s, tokenFile: %s, namespace: %s}",
        text_format(arena, strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port),
        SERVICE_ACCOUNT "/ca.crt", SERVICE_ACCOUNT "/token", text_trim(arena, namespace));
}

static const char *listed_kubeconfigs(void)
{
    const char *listed = getenv("KUBECONFIG");
    return listed && *listed ? listed : NULL;
}

/* Those of $KUBECONFIG that exist, or else the one at home. `error` is for when there is none. */
static json_object *usual_kubeconfigs(struct arena *arena, struct error *error)
{
    const char *listed = text_or(
        listed_kubeconfigs(), text_format(arena, "%s/.kube/config", text_or(getenv("HOME"), "")));
    json_object *paths = json_build(arena, "[]");
    char *rest = text_copy(arena, listed, strlen(listed));

    for (const char *path; (path = strsep(&rest, ":"));)
        if (access(path, F_OK) == 0 && !json_find(paths, "", path))
            json_append(paths, json_string(arena, path));
    if (json_count(paths) == 0)
        error_set(error, NO_REASON, "there is no kubeconfig at %s; pass --kubeconfig FILE", listed);
    return paths;
}

json_object *access_find_source(struct arena *arena, const char *kubeconfig, const char *context,
                                struct error *error)
{
    const char *pod_host = getenv("KUBERNETES_SERVICE_HOST");

    if (!kubeconfig && !listed_kubeconfigs() && pod_host && !context)
        return source_in_pod(arena, pod_host, error);
    json_object *paths =
        kubeconfig ? json_build(arena, "[%s]", kubeconfig) : usual_kubeconfigs(arena, error);
    return json_count(paths) > 0 ? kubeconfig_load(arena, paths, context, error) : NULL;
}

json_object *access_find_source_with_flags(struct arena *arena, const char *kubeconfig,
                                           json_object *flags, struct error *error)
{
    const char *pod_host = getenv("KUBERNETES_SERVICE_HOST");
    json_object *paths =
        kubeconfig ? json_build(arena, "[%s]", kubeconfig) : usual_kubeconfigs(arena, error);

    if (json_count(paths) > 0 || json_at(flags, "cluster.server"))
        return kubeconfig_load_with_flags(arena, paths, flags, error);
    /* A flag that went unheeded could mean acting on another cluster, or as somebody else. */
    bool flagless = !json_at(flags, "context") && json_count(json_at(flags, "cluster")) == 0 &&
                    json_count(json_at(flags, "user")) == 0;
    return pod_host && flagless ? source_in_pod(arena, pod_host, error) : NULL;
}

/* A token goes into a header, where a line break would start another. */
static bool check_token(const char *token, struct error *error)
{
    return !token || text_matches(token, "^[!-~]+$") ||
           fail(error, "the token is empty, or holds spaces or line breaks; copy it again");
}

/* A file that is caught empty while it is rewritten must not replace what it held. */
static bool check_pem(const char *path, const char *content, struct error *error)
{
    return strstr(content, "-----BEGIN ") || fail(error, "%s holds no PEM; check the path", path);
}

json_object *access_read(struct arena *arena, json_object *source, struct error *error)
{
    static const char *const from_files[] = {"authority", "token", "certificate", "key"};
    json_object *access = json_pick(
        arena, source,
        TEXTS("server", "serverName", "proxy", "insecure", "actAs", "actAsUid", "actAsGroups"));

    array_each (name, from_files) {
        const char *path = json_text(source, text_format(arena, "%sFile", *name));
        const char *content = path ? file_read(arena, path, error) : json_text(source, *name);
        if (path && !content)
            return NULL;
        if (content && text_equal(*name, "token"))
            content = text_trim(arena, content);
        else if (path && !check_pem(path, content, error))
            return NULL;
        json_put(access, *name, json_string(arena, content));
    }
    if (check_token(json_text(access, "token"), error))
        return access;
    error_add_context(error, "%s", text_or(json_text(source, "tokenFile"), "the kubeconfig"));
    return NULL;
}

static const char *encoded(struct arena *arena, json_object *access, const char *name)
{
    const char *pem = json_text(access, name);
    return pem ? base64_encode(arena, pem, strlen(pem)) : NULL;
}

static json_object *describe_cluster(struct arena *arena, json_object *access)
{
    return json_build(arena,
                      "{server: %s, tls-server-name: %s, proxy-url: %s,"
                      " insecure-skip-tls-verify: %p, certificate-authority-data: %s}",
                      json_text(access, "server"), json_text(access, "serverName"),
                      json_text(access, "proxy"), json_at(access, "insecure"),
                      encoded(arena, access, "authority"));
}

bool access_plugin(struct arena *arena, json_object *source, struct program *program_r)
{
    json_object *plugin = json_at(source, "plugin");

    if (!plugin)
        return false;
    *program_r = (struct program){
        .arguments = json_build(arena, "[%s]", json_text(plugin, "command")),
        .environment = process_environment(arena),
        .timeout = PLUGIN_TIMEOUT,
        .interactive = json_flag(source, "interactive", false),
        .own_group = !json_flag(source, "interactive", false), /* or it would lose the terminal */
    };
    json_each (argument, json_at(plugin, "args"))
        json_append(program_r->arguments, argument);
    json_each (variable, json_at(plugin, "env"))
        if (json_text(variable, "name"))
            json_put(program_r->environment, json_text(variable, "name"),
                     json_at(variable, "value"));

    json_object *request =
        json_build(arena, "{apiVersion: %s, kind: 'ExecCredential', spec: {interactive: %p}}",
                   json_text(plugin, "apiVersion"), json_boolean(arena, program_r->interactive));
    if (json_flag(plugin, "provideClusterInfo", false)) {
        struct error reported_by_the_caller;
        json_object *access = access_read(arena, source, &reported_by_the_caller);
        json_set(request, "spec.cluster", describe_cluster(arena, access));
        json_set(request, "spec.cluster.config", json_at(source, "pluginConfig"));
    }
    json_put(program_r->environment, "KUBERNETES_EXEC_INFO",
             json_string(arena, json_print(arena, request)));
    return true;
}

static bool check_answer(json_object *source, json_object *answer, json_object *login,
                         struct error *error)
{
    const char *version = json_text(source, "plugin.apiVersion");

    if (!text_equal(json_text(answer, "kind"), "ExecCredential") ||
        !text_equal(json_text(answer, "apiVersion"), version))
        return fail(error, "it printed no ExecCredential of %s; correct exec.apiVersion", version);
    if (!json_at(login, "token") && !(json_at(login, "certificate") && json_at(login, "key")))
        return fail(error,
                    "it gave neither a token nor a certificate with its key; run it by hand");
    return check_token(json_text(login, "token"), error);
}

json_object *access_read_plugin(struct arena *arena, json_object *source,
                                const struct process *finished, struct error *error)
{
    if (finished->exit_code != 0) {
        error_set(error, NO_REASON, "it exited with status %d (%.500s); run it by hand and log in",
                  finished->exit_code, text_trim(arena, finished->errors));
        return NULL;
    }
    json_object *answer = json_parse(arena, finished->output, strlen(finished->output), error);
    json_object *login = json_build(
        arena, "{token: %s, certificate: %s, key: %s, expires: %s}",
        json_text(answer, "status.token"), json_text(answer, "status.clientCertificateData"),
        json_text(answer, "status.clientKeyData"), json_text(answer, "status.expirationTimestamp"));
    return check_answer(source, answer, login, error) ? login : NULL;
}

const char *access_as_kubeconfig(struct arena *arena, json_object *access, const char *user)
{
    json_object *login =
        json_build(arena, "{token: %s, client-certificate-data: %s, client-key-data: %s, as: %s}",
                   json_text(access, "token"), encoded(arena, access, "certificate"),
                   encoded(arena, access, "key"), user);

    return json_print(arena, json_build(arena,
                                        "{apiVersion: 'v1', kind: 'Config', current-context: 'it',"
                                        " clusters: [{name: 'it', cluster: %p}],"
                                        " users: [{name: 'it', user: %p}],"
                                        " contexts: [{name: 'it',"
                                        "             context: {cluster: 'it', user: 'it'}}]}",
                                        describe_cluster(arena, access), login));
}
