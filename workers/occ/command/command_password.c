/* Reading and using up a command's password. */
#include "workers/occ/command/command_password.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "workers/redact.h"
#include "workers/store.h"

bool command_password_find(struct job *job, json_object **secret_r)
{
    struct address address = {object_namespace(job->object),
                              json_text(job->object, "spec.passwordSecret")};

    *secret_r = NULL;
    if (!address.name)
        return true;
    if (!store_read(job, KIND_ANY_SECRET, address, LIVE_FULL, secret_r))
        return false;
    if (!text_equal(json_text(*secret_r, "type"), SECRET_TYPE_PASSWORD))
        return refuse(
            &job->error, REASON_SECRET_NOT_FOUND,
            "spec.passwordSecret names %s, which is no Secret of the type " SECRET_TYPE_PASSWORD
            "; create one, and then a new command",
            address.name);
    return text_matches(secret_value(job->arena, *secret_r, "password"), "^[^[:cntrl:]]+$") ||
           refuse(&job->error, REASON_SECRET_INVALID,
                  "spec.passwordSecret names %s, whose key \"password\" must be one line with no "
                  "line break at its end; correct it, and make a new command",
                  address.name);
}

const char *command_password_take(struct job *job, json_object *secret)
{
    const char *password = secret_value(job->arena, secret, "password");

    if (!password)
        return NULL;
    redact_note(job, password);
    /* By now the command counts as started, so this must not keep it from running. */
    struct job aside = *job;
    if (!store_delete(&aside, KIND_ANY_SECRET, secret))
        log_warning("the Secret %s stays: %s", object_name(secret), aside.error.text);
    return password;
}
