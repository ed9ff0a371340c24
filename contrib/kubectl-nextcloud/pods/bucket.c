/* From flags and a Secret to a bucket, and from its server's complaints to their cures. */
#include "contrib/kubectl-nextcloud/pods/bucket.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/pods/installation.h"
#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/backup/backup_settings.h"

enum { LONGEST_DETAIL = 300 };

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

static const char *read_trimmed(struct arena *arena, json_object *secret, const char *key)
{
    return unless_empty(text_trim(arena, text_or(secret_value(arena, secret, key), "")));
}

static bool check_key(const char *key, const char *value, struct error *error)
{
    if (!value)
        return fail(error, "it has no key \"%s\"; add it", key);
    return text_matches(value, "^[^[:cntrl:]]+$") ||
           fail(error, "its key \"%s\" cannot be used; make it one line of text", key);
}

bool bucket_read(struct arena *arena, json_object *place, json_object *secret,
                 struct bucket *bucket_r, struct error *error)
{
    *bucket_r = (struct bucket){
        .name = json_text(place, "bucket"),
        .endpoint = backup_settings_endpoint(arena, unless_empty(json_text(place, "endpoint"))),
        .region = unless_empty(json_text(place, "region")),
        .access_key = read_trimmed(arena, secret, "accessKey"),
        .secret_key = read_trimmed(arena, secret, "secretKey"),
        .certificate = read_trimmed(arena, secret, "ca.crt"),
        .passphrase = unless_empty(backup_settings_passphrase(arena, secret, "password")),
        .previous_passphrase =
            unless_empty(backup_settings_passphrase(arena, secret, "previousPassword")),
        .secret = secret,
    };
    return (check_key("accessKey", bucket_r->access_key, error) &&
            check_key("secretKey", bucket_r->secret_key, error)) ||
           fail_within(error, "the Secret %s", object_key(arena, secret));
}

bool bucket_from_flags(struct session *session, struct bucket *bucket_r)
{
    struct arena *arena = session->arena;
    struct address address = key_split(arena, session_flag(session, "secret"));

    if (!session_flag(session, "bucket") || !address.name)
        return fail(&session->error, "give both --bucket and --secret");
    if (!address.namespace)
        address.namespace = installation_find(session).namespace;
    json_object *secret = session_get(session, KIND_ANY_SECRET, address);
    if (!secret && session_found_nothing(session))
        return fail(&session->error,
                    "there is no Secret %s in the namespace %s; create it there, or give --secret "
                    "NAMESPACE/NAME",
                    address.name, address.namespace);
    return secret && bucket_read(arena, session->options.flags, secret, bucket_r, &session->error);
}

struct address bucket_repository_owner(struct arena *arena, const char *path)
{
    if (!text_matches(path, "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/"
                            "[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?-[a-z0-9]{12}$"))
        return (struct address){0};
    return key_split(
        arena, text_copy(arena, path, strlen(path) - strlen("-") - BACKUP_REPOSITORY_ID_LENGTH));
}

/* rclone names the time and the request first, and the cause last. */
static const char *end_of(struct arena *arena, const char *words)
{
    char *text = text_trim(arena, words);

    for (const char *const *mark = TEXTS("last error was: ", "api error ", "request send failed, ");
         *mark; mark++)
        if (strstr(text, *mark))
            text = strstr(text, *mark) + strlen(*mark);
    text_make_one_line(text);
    return text_shorten(arena, text, LONGEST_DETAIL);
}

bool bucket_explain(const struct bucket *bucket, const char *words, struct error *error)
{
    static const struct {
        const char *pattern, *what, *cure;
    } rows[] = {
        {"nosuchbucket|directory not found|bucket does not exist", "does not exist",
         "check its name"},
        {"signature|invalidaccesskey|access ?denied|forbidden", "refuses the keys",
         "check accessKey and secretKey in the Secret, the keys' rights, and the bucket's name"},
        {"x509|certificate", "has a certificate that is not trusted",
         "put its authority into the Secret as ca.crt"},
        {"http response to https client", "speaks plain HTTP", "begin the endpoint with http://"},
        {"dial tcp|connection re|timeout|no such host", "cannot be reached from a pod",
         "check the endpoint and the server"},
        {"^", "has failed", "check the server, the endpoint and the region"},
    };
    SCOPED_ARENA(arena);
    const char *detail = end_of(arena, words);

    array_each (row, rows)
        if (text_matches(text_lower(arena, detail), row->pattern))
            return fail(error, "the bucket %s at %s %s (%s); %s", bucket->name,
                        text_or(bucket->endpoint, "Amazon S3"), row->what, detail, row->cure);
    return false;
}
