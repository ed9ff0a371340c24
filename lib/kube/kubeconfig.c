/* From kubeconfig files to one source. */
#include "lib/kube/kubeconfig.h"

#include <curl/curl.h>
#include <string.h>

#include "lib/base/base64.h"
#include "lib/base/file.h"
#include "lib/base/folder.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/base/yaml.h"

/* A named cluster, user or context. */
struct entry {
    const char *type, *name, *file;
    json_object *fields;
};

struct loader {
    struct arena *arena;
    json_object *files; /* path to content, in order */
    json_object *source;
    struct error *error;
    json_object *flags; /* a person's; NULL for a daemon */
};

static bool fail_in(struct loader *loader, const struct entry *entry)
{
    return fail_within(loader->error, "%s: %s \"%s\"", entry->file, entry->type, entry->name);
}

static bool find_entry(struct loader *loader, const char *type, const char *name,
                       struct entry *entry_r)
{
    json_object *known = json_build(loader->arena, "[]");
    const char *first_file = NULL;

    json_each_member (file, loader->files) {
        first_file = text_or(first_file, file.key);
        json_each (named, json_member(file.value, text_format(loader->arena, "%ss", type))) {
            const char *its_name = text_or(json_spelling(named, "name"), "");
            if (text_equal(its_name, name)) {
                *entry_r = (struct entry){type, name, file.key, json_member(named, type)};
                return true;
            }
            json_append(known, json_string(loader->arena, its_name));
        }
    }
    return fail(loader->error, "%s: there is no %s \"%s\"; %s%s", text_or(first_file, "the flags"),
                type, text_or(name, ""), json_count(known) ? "use one of: " : "add it",
                json_join(loader->arena, known, ", "));
}

/* kubectl writes an empty string for what is not set. */
static const char *field(json_object *fields, const char *key)
{
    const char *text = json_spelling(fields, key);
    return text && *text ? text : NULL;
}

static void take(struct loader *loader, const char *as, const char *text)
{
    json_put(loader->source, as, json_string(loader->arena, text));
}

static const char *beside(struct loader *loader, const struct entry *entry, const char *path)
{
    if (!path || *path == '/')
        return path;
    return text_format(loader->arena, "%s/%s", folder_of(loader->arena, entry->file), path);
}

/* PEM comes as a file under `key`, or as base64 under `key`-data. */
static bool take_pem(struct loader *loader, const struct entry *entry, const char *key,
                     const char *as)
{
    const char *path = field(entry->fields, key);
    const char *data = field(entry->fields, text_format(loader->arena, "%s-data", key));
    const char *decoded = data ? base64_decode(loader->arena, data, NULL) : NULL;

    if (path && data)
        return fail(loader->error, "has both %s and %s-data; remove one", key, key);
    if (data && !(decoded && strstr(decoded, "-----BEGIN ")))
        return fail(loader->error, "%s-data is not PEM in base64; copy it again", key);
    take(loader, as, decoded);
    take(loader, text_format(loader->arena, "%sFile", as), beside(loader, entry, path));
    return true;
}

static bool has_pem(struct loader *loader, const char *name)
{
    return json_member(loader->source, name) ||
           json_member(loader->source, text_format(loader->arena, "%sFile", name));
}

/* What libcurl cannot read would otherwise look like a server that is down. */
static bool is_url(const char *text)
{
    CURLU *url = memory_checked(curl_url());
    bool readable = curl_url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;

    curl_url_cleanup(url);
    return readable;
}

static bool take_cluster(struct loader *loader, const struct entry *cluster)
{
    const char *server = field(cluster->fields, "server");
    const char *name = field(cluster->fields, "tls-server-name");
    const char *proxy = field(cluster->fields, "proxy-url");
    const char *insecure = text_or(field(cluster->fields, "insecure-skip-tls-verify"), "false");

    if (!text_matches(server, "^https://[^/?#@]+(/[^?#]*)?$") || !is_url(server))
        return fail(loader->error, "server is not an https:// URL; set it to the API server's");
    if (proxy && !(text_matches(proxy, "^(https?|socks5)://") && is_url(proxy)))
        return fail(loader->error,
                    "proxy-url is not an http://, https:// or socks5:// URL; correct it");
    if (name && !text_matches(name, "^[-_.a-zA-Z0-9]+$"))
        return fail(loader->error, "tls-server-name is not a host name; correct it");
    if (!text_is_among(insecure, TEXTS("true", "false")))
        return fail(loader->error, "set insecure-skip-tls-verify to true or false");
    if (!take_pem(loader, cluster, "certificate-authority", "authority"))
        return false;
    if (text_equal(insecure, "true") && has_pem(loader, "authority"))
        return fail(loader->error, "has a certificate authority and insecure-skip-tls-verify; "
                                   "remove the latter");
    size_t length = strlen(server);
    take(loader, "server", text_copy(loader->arena, server, length - (server[length - 1] == '/')));
    take(loader, "serverName", name);
    take(loader, "proxy", proxy);
    json_put(loader->source, "insecure", json_boolean(loader->arena, text_equal(insecure, "true")));
    json_put(loader->source, "pluginConfig",
             json_at(json_find(json_at(cluster->fields, "extensions"), "name",
                               "client.authentication.k8s.io/exec"),
                     "extension"));
    return true;
}

static bool take_plugin(struct loader *loader, const struct entry *user)
{
    json_object *plugin = json_at(user->fields, "exec");
    const char *command = field(plugin, "command");

    if (!text_is_among(field(plugin, "apiVersion"), TEXTS("client.authentication.k8s.io/v1",
                                                          "client.authentication.k8s.io/v1beta1")))
        return fail(loader->error, "set exec.apiVersion to client.authentication.k8s.io/v1 or "
                                   "client.authentication.k8s.io/v1beta1");
    if (!loader->flags && text_equal(field(plugin, "interactiveMode"), "Always"))
        return fail(loader->error, "the exec plugin needs a terminal, and a daemon has none; "
                                   "set exec.interactiveMode to Never");
    if (!command)
        return fail(loader->error, "exec has no command; add one");
    const char *path = process_find_program(
        loader->arena, strchr(command, '/') ? beside(loader, user, command) : command);
    if (!path)
        return fail(loader->error, "the exec plugin %s was not found; %s", command,
                    text_or(field(plugin, "installHint"), "install it, or correct exec.command"));
    json_put(loader->source, "plugin", plugin);
    json_set(loader->source, "plugin.command", json_string(loader->arena, path));
    return true;
}

/* Takes the fields out of `user`, so that they are not refused as they are for a daemon. */
static void take_impersonation(struct loader *loader, const struct entry *user)
{
    take(loader, "actAs", field(user->fields, "as"));
    take(loader, "actAsUid", field(user->fields, "as-uid"));
    json_put(loader->source, "actAsGroups", json_at(user->fields, "as-groups"));
    json_put(user->fields, "as", NULL);
    json_put(user->fields, "as-uid", NULL);
    json_put(user->fields, "as-groups", NULL);
}

static bool take_user(struct loader *loader, const struct entry *user)
{
    static const char *const unsupported[] = {"auth-provider", "username",  "password",     "as",
                                              "as-uid",        "as-groups", "as-user-extra"};

    if (loader->flags)
        take_impersonation(loader, user);
    array_each (key, unsupported)
        if (field(user->fields, *key) || json_count(json_member(user->fields, *key)) > 0)
            return fail(loader->error,
                        "%s is not supported; use a token, a client certificate or an exec plugin",
                        *key);
    if (!take_pem(loader, user, "client-certificate", "certificate") ||
        !take_pem(loader, user, "client-key", "key"))
        return false;
    if (has_pem(loader, "certificate") != has_pem(loader, "key"))
        return fail(loader->error, "has only one of client-certificate and client-key; give both");
    const char *token = field(user->fields, "token"), *file = field(user->fields, "tokenFile");
    take(loader, "token", token);
    take(loader, "tokenFile", beside(loader, user, file));
    if (token || file || has_pem(loader, "key"))
        return true;
    if (json_at(user->fields, "exec"))
        return take_plugin(loader, user);
    return fail(loader->error,
                "has no login; give a token, a client certificate or an exec plugin");
}

/* The context's cluster or user, under the flags, which may also stand alone. */
static bool choose_entry(struct loader *loader, const struct entry *context, const char *type,
                         struct entry *entry_r)
{
    json_object *flags = json_member(loader->flags, type);
    const char *name = text_or(field(flags, "name"), field(context->fields, type));

    if (flags && !name)
        *entry_r = (struct entry){type, "", "the flags", json_build(loader->arena, "{}")};
    else if (!find_entry(loader, type, name, entry_r))
        return false;
    if (flags)
        entry_r->fields = json_merge(loader->arena, entry_r->fields, flags);
    return true;
}

static bool load(struct loader *loader, json_object *paths, const char *context_name)
{
    struct entry context = {0}, cluster, user;
    const char *path = NULL;

    json_each (listed, paths) {
        struct yaml yaml;
        path = json_text(listed, "");
        const char *text = file_read(loader->arena, path, loader->error);
        if (!text || !yaml_read(loader->arena, path, text, &yaml, loader->error))
            return false;
        json_put(loader->files, path, yaml.root);
        context_name = text_or(context_name, field(yaml.root, "current-context"));
    }
    if (!context_name && !field(loader->flags, "cluster.server"))
        return fail(loader->error, "%s: there is no current-context; set one, or pass --context",
                    path);
    if (context_name && !find_entry(loader, "context", context_name, &context))
        return false;
    if (loader->flags)
        take(loader, "namespace", field(context.fields, "namespace"));
    return choose_entry(loader, &context, "cluster", &cluster) &&
           choose_entry(loader, &context, "user", &user) &&
           (take_cluster(loader, &cluster) || fail_in(loader, &cluster)) &&
           (take_user(loader, &user) || fail_in(loader, &user));
}

json_object *kubeconfig_load(struct arena *arena, json_object *paths, const char *context,
                             struct error *error)
{
    SCOPED_ARENA(scratch);
    struct loader loader = {scratch, json_build(scratch, "{}"), json_build(arena, "{}"), error};

    return load(&loader, paths, context) ? loader.source : NULL;
}

json_object *kubeconfig_load_with_flags(struct arena *arena, json_object *paths, json_object *flags,
                                        struct error *error)
{
    SCOPED_ARENA(scratch);
    struct loader loader = {scratch, json_build(scratch, "{}"), json_build(arena, "{}"), error,
                            flags};

    return load(&loader, paths, field(flags, "context")) ? loader.source : NULL;
}
