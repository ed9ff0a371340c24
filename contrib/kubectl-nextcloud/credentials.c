/* credentials: the login from the Secret that the status names. */
#include "contrib/kubectl-nextcloud/credentials.h"

#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/table.h"
#include "lib/base/text.h"
#include "lib/kube/secret.h"

json_object *credentials_read(struct session *session, json_object *subject)
{
    struct arena *arena = session->arena;
    struct address address = {object_namespace(subject), json_text(subject, "status.adminSecret")};

    if (!address.name) {
        error_set(&session->error, NO_REASON, "%s has no login until it has been ready; see %s",
                  object_key(arena, subject), subject_command(session, "wait", subject));
        return NULL;
    }
    json_object *secret = session_get(session, KIND_SECRET, address);
    const char *username = secret_value(arena, secret, "username");
    const char *password = secret_value(arena, secret, "password");
    if (username && password)
        return json_build(arena, "{url: %s, username: %s, password: %s, secret: %s}",
                          json_text(subject, "status.url"), username, password, address.name);
    if (secret)
        error_set(&session->error, NO_REASON,
                  "the Secret %s lacks username or password; restore it",
                  object_key(arena, secret));
    else if (session_was_refused(session))
        error_set(&session->error, NO_REASON,
                  "you may not read the Secret %s/%s, which holds the login; ask an administrator",
                  address.namespace, address.name);
    return NULL;
}

void credentials_show(struct session *session, json_object *login)
{
    struct table table = table_new(session->arena);

    if (session_print_document(session, login))
        return;
    table_add(&table, {"URL:", TONE_STRONG}, {json_text(login, "url")});
    table_add(&table, {"Username:", TONE_STRONG}, {json_text(login, "username")});
    if (json_at(login, "password"))
        table_add(&table, {"Password:", TONE_STRONG}, {json_text(login, "password")});
    table_print(&table, &session->out, "");
}

int credentials_run(struct session *session)
{
    json_object *subject = subject_find(session);
    json_object *login = subject ? credentials_read(session, subject) : NULL;

    if (!login)
        return EXIT_ERROR;
    credentials_show(session, login);
    return EXIT_DONE;
}
