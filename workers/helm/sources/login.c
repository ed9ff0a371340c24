/* From Secrets to the files in which helm, git and ssh expect a login. */
#include "workers/helm/sources/login.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/base64.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/application/source.h"
#include "workers/redact.h"
#include "workers/store.h"

#define KNOWN_HOSTS_KEY "known_hosts"

static bool read_field(struct job *job, const char *field, json_object *reference,
                       json_object *login)
{
    struct arena *arena = job->arena;
    struct address address = {json_text(job->config, "namespace"),
                              text_or(json_text(reference, "name"), "")};
    const char *key = text_or(json_text(reference, "key"), "");
    json_object *secret;

    if (!store_read(job, KIND_ANY_SECRET, address, LIVE_FULL, &secret))
        return false;
    const char *value = secret_value(arena, secret, key);
    if (!value)
        return fail(&job->error, "credentials.%s needs the key %s of the Secret %s/%s; create it",
                    field, key, address.namespace, address.name);
    json_put(login, field, json_string(arena, value));
    if (!text_equal(field, "username"))
        redact_note(job, value);
    if (text_equal(field, "sshKey"))
        json_put(login, "knownHosts",
                 json_string(arena, secret_value(arena, secret, KNOWN_HOSTS_KEY)));
    return true;
}

/* A git source may name more than its method needs. */
static const char *const *fields_for(const char *method)
{
    static const char *const helm[] = {"username", "password", "registryConfigFile", NULL};
    static const char *const token[] = {"token", NULL}, *const key[] = {"sshKey", NULL};

    return text_equal(method, "token") ? token : text_equal(method, "ssh-key") ? key : helm;
}

bool login_read(struct job *job, json_object *credentials, json_object **login_r)
{
    json_object *login = json_build(job->arena, "{}");

    for (const char *const *field = fields_for(json_text(credentials, "method")); *field; field++)
        if (json_at(credentials, *field) &&
            !read_field(job, *field, json_at(credentials, *field), login))
            return false;
    *login_r = json_count(login) > 0 ? login : NULL;
    return true;
}

/* By our pid and not "self", since ssh closes what it inherits. It also insists on the mode. */
static const char *private_path(struct job *job, const char *content)
{
    int descriptor = file_in_memory(job->arena, content, &job->error);

    if (descriptor >= 0 && fchmod(descriptor, 0600) == 0)
        return text_format(job->arena, "/proc/%d/fd/%d", getpid(), descriptor);
    if (descriptor >= 0)
        error_set(&job->error, NO_REASON, "cannot protect a file in memory: %s", strerror(errno));
    return NULL;
}

static const char *basic_pair(struct job *job, json_object *login)
{
    const char *pair = text_format(job->arena, "%s:%s", text_or(json_text(login, "username"), ""),
                                   text_or(json_text(login, "password"), ""));

    if (!json_at(login, "password"))
        return NULL;
    redact_note(job, pair);
    return base64_encode(job->arena, pair, strlen(pair));
}

/* Of a Docker configuration only `auths` is passed on: its other keys name programs to run. */
static json_object *registry_logins(struct job *job, json_object *login, const char *host)
{
    struct arena *arena = job->arena;
    const char *file = json_text(login, "registryConfigFile"), *pair = basic_pair(job, login);

    if (!file)
        return pair && host ? json_build(arena, "{%s: {auth: %s}}", host, pair)
                            : json_build(arena, "{}");
    json_object *logins = json_at(json_parse(arena, file, strlen(file), &job->error), "auths");
    if (!logins)
        error_set(&job->error, NO_REASON,
                  "credentials.registryConfigFile is not JSON with \"auths\"; store a Docker "
                  "config.json in that Secret");
    json_each_member (entry, logins) {
        basic_pair(job, entry.value);
        json_each_member (field, entry.value)
            if (!text_equal(field.key, "username"))
                redact_note(job, json_text(field.value, ""));
    }
    return logins;
}

json_object *login_for_helm(struct job *job, json_object *login, const char *host,
                            json_object *repositories)
{
    struct arena *arena = job->arena;
    json_object *entries = json_build(arena, "[]"), *logins = registry_logins(job, login, host);

    if (!logins)
        return NULL;
    json_each (repository, repositories) {
        const char *url = json_text(repository, "url");
        json_object *own = text_equal(source_url_host(arena, url), host) ? login : NULL;
        if (text_matches(url, "^https?://"))
            json_append(entries,
                        json_build(arena,
                                   "{name: %s, url: %s, username: %s, password: %s,"
                                   " insecure_skip_tls_verify: %p}",
                                   json_text(repository, "name"), url, json_text(own, "username"),
                                   json_text(own, "password"), json_at(repository, "insecure")));
    }
    const char *for_repositories =
        private_path(job, json_print(arena, json_build(arena, "{repositories: %p}", entries)));
    const char *for_registries =
        private_path(job, json_print(arena, json_build(arena, "{auths: %p}", logins)));
    if (!for_repositories || !for_registries)
        return NULL;
    return json_build(arena, "{HELM_REPOSITORY_CONFIG: %s, HELM_REGISTRY_CONFIG: %s}",
                      for_repositories, for_registries);
}

/* Git would repeat the header to wherever it is redirected, so with one it follows nothing. */
static const char *git_configuration(struct job *job, json_object *login)
{
    struct arena *arena = job->arena;
    const char *token = json_text(login, "token");
    const char *secret = token ? text_trim(arena, token) : basic_pair(job, login);
    const char *common = "[http]\nlowSpeedLimit = 1\nlowSpeedTime = 60\n";

    if (!secret)
        return private_path(job, common);
    if (!text_matches(secret, "^[A-Za-z0-9._~+/=:-]+$")) {
        error_set(&job->error, NO_REASON,
                  "credentials.token cannot be a bearer token; check its Secret");
        return NULL;
    }
    return private_path(
        job, text_format(arena, "%sfollowRedirects = false\nextraHeader = Authorization: %s %s\n",
                         common, token ? "Bearer" : "Basic", secret));
}

/* Git gives this to a shell. It holds no text but ours. */
static const char *ssh_command(struct job *job, json_object *login, const char *remote)
{
    const char *given = json_text(login, "sshKey");
    const char *key = given ? private_path(job, text_format(job->arena, "%s\n", given)) : "none";
    const char *hosts = private_path(job, text_or(json_text(login, "knownHosts"), ""));

    if (!key || !hosts)
        return NULL;
    return text_format(job->arena,
                       "ssh -F none -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=20"
                       " -o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o UserKnownHostsFile=%s"
                       " -o IdentitiesOnly=yes -o IdentityFile=%s%s",
                       hosts, key, strchr(remote, '@') ? "" : " -l git");
}

json_object *login_for_git(struct job *job, json_object *login, const char *remote)
{
    const char *configuration = git_configuration(job, login);
    const char *ssh = configuration ? ssh_command(job, login, remote) : NULL;

    if (!ssh)
        return NULL;
    return json_build(job->arena,
                      "{GIT_CONFIG_GLOBAL: %s, GIT_CONFIG_NOSYSTEM: '1', GIT_SSH_COMMAND: %s,"
                      " GIT_TERMINAL_PROMPT: '0', GIT_ALLOW_PROTOCOL: 'http:https:ssh:git'}",
                      configuration, ssh);
}
