/* The table of looks before the first install: when each is due, its Job, and what it found. */
#include "lib/model/instance/parts/empty_check.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/kube/object.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/database_identity.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/obstacles/install_obstacle.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/release_plan.h"
#include "lib/model/instance/servers/server_values.h"

/* A note that is about no prefix, and is not an earlier operator's gap. */
#define NO_PREFIX "none"

enum { DEADLINE_SECONDS = 900 }; /* most of it for pulling the image */

EMBED_FILE(mysql_functions, "conf/mysql-connect.php");
EMBED_FILE(database_script, "conf/database-check.php");
EMBED_FILE(bucket_script, "conf/bucket-check.sh");

/* What one look is about, for one instance. */
struct subject {
    const char *place;   /* as the record notes it; NULL if there is nothing to look into */
    const char **note;   /* in the record */
    const char *name;    /* for messages */
    json_object *runner; /* {command}, with an image and a pullPolicy if not Nextcloud's */
};

static struct subject database_of(struct arena *arena, json_object *login,
                                  const struct empty_check_facts *facts)
{
    const char *code =
        text_format(arena, "%s%s", mysql_functions + strlen("<?php"), database_script);

    return (struct subject){
        .place = database_identity(arena, login, object_namespace(facts->instance)),
        .note = &facts->record->empty_database,
        .name = text_format(arena, "the database %s at %s", json_text(login, "name"),
                            json_text(login, "address")),
        .runner = json_build(arena, "{command: [%s, %s, %s, %s, %s]}", "php", "-r", code, "--",
                             json_text(facts->effective, "database.type")),
    };
}

static struct subject prefix_of(struct arena *arena, json_object *login,
                                const struct empty_check_facts *facts)
{
    const char *prefix = object_prefix_of(arena, object_address(facts->instance), facts->record);
    const char *server = text_or(json_text(login, "address"), "Amazon S3");
    const char *bucket = json_text(login, "bucket");
    /* Pods without a note are an earlier operator's, and may have stored objects already. */
    bool is_too_late = !facts->record->empty_prefix &&
                       !release_plan_never_had_pods(facts->record, facts->installed);

    return (struct subject){
        .place = is_too_late ? NULL : text_format(arena, "%s/%s/%s", server, bucket, prefix),
        .note = &facts->record->empty_prefix,
        .name = text_format(arena, "the prefix %s of the bucket %s at %s", prefix, bucket, server),
        .runner = json_build(arena, "{image: %s, pullPolicy: %s, command: [%s, %s, %s, %s, %s]}",
                             facts->rclone_image, "IfNotPresent", "sh", "-c", bucket_script, "sh",
                             prefix),
    };
}

static const struct {
    const char *part, *purpose;
    struct subject (*describe)(struct arena *arena, json_object *login,
                               const struct empty_check_facts *facts);
    enum reason used, unreachable;
    const char *if_used, *if_unreachable;
} checks[EMPTY_CHECK_COUNT] = {
    [EMPTY_CHECK_DATABASE] = {PART_DATABASE_CHECK, "database", database_of,
                              REASON_DATABASE_NOT_EMPTY, REASON_DATABASE_UNREACHABLE,
                              "holds a Nextcloud, whose accounts a new one would open; name an "
                              "empty database, or drop its tables if nobody needs them",
                              "correct the Secret or start the server"},
    [EMPTY_CHECK_BUCKET] =
        {PART_BUCKET_CHECK, "s3", prefix_of, REASON_PREFIX_NOT_EMPTY, REASON_BUCKET_UNREACHABLE,
         "holds objects, which a new Nextcloud would overwrite; use another "
         "name or bucket, or delete the objects if nobody needs them",
         "correct the Secret, let its keys list the bucket, or start the server"},
};

const char *empty_check_part(enum empty_check check)
{
    return checks[check].part;
}

json_object *empty_check_login(enum empty_check check, const struct empty_check_facts *facts)
{
    return json_member(facts->credentials, checks[check].purpose);
}

static struct subject subject_of(struct arena *arena, enum empty_check check,
                                 const struct empty_check_facts *facts)
{
    return checks[check].describe(arena, empty_check_login(check, facts), facts);
}

bool empty_check_is_due(struct arena *arena, enum empty_check check,
                        const struct empty_check_facts *facts)
{
    bool will_write =
        json_integer(facts->effective, "replicas", 1) > 0 || facts->record->restore.is_first;

    if (!empty_check_login(check, facts) || facts->installed || !will_write)
        return false;

    struct subject subject = subject_of(arena, check, facts);
    return subject.place && !text_equal(*subject.note, subject.place);
}

bool empty_check_has_passed(struct arena *arena, enum empty_check check,
                            const struct empty_check_facts *facts)
{
    if (!empty_check_login(check, facts))
        return false;

    struct subject subject = subject_of(arena, check, facts);
    return facts->installed || text_equal(*subject.note, subject.place);
}

void empty_check_note(struct arena *arena, enum empty_check check,
                      const struct empty_check_facts *facts)
{
    struct subject subject = subject_of(arena, check, facts);

    *subject.note = subject.place;
}

void empty_check_follow_placement(struct record *record, json_object *before)
{
    if (!record->empty_prefix && !json_equal(json_member(before, PLACE_BUCKET),
                                             json_member(record->placement, PLACE_BUCKET)))
        record->empty_prefix = NO_PREFIX;
}

void empty_check_forget_prefix(struct record *record)
{
    record->empty_prefix = NO_PREFIX;
}

/* As files, since a provider's bundle of authorities may be too large for a variable. */
static void mount_database_login(struct arena *arena, json_object *job,
                                 const struct empty_check_facts *facts)
{
    json_object *pod = json_at(job, "spec.template.spec");
    json_object *container = json_element(json_at(pod, "containers"), 0);

    json_put(pod, "volumes",
             json_build(arena, "[{name: 'login', secret: {secretName: %s}}]", object_name(job)));
    json_put(container, "volumeMounts",
             json_build(arena, "[{name: 'login', mountPath: %s}]", "/" VOLUME_DATABASE));
    json_put(container, "envFrom", NULL);
    json_put(container, "env",
             server_values_for_database(arena, json_text(facts->effective, "database.type"),
                                        empty_check_login(EMPTY_CHECK_DATABASE, facts)));
}

json_object *empty_check_job(struct arena *arena, enum empty_check check,
                             const struct empty_check_facts *facts)
{
    json_object *job = errand_job(
        arena, &(struct errand){facts->instance, checks[check].part, facts->values,
                                subject_of(arena, check, facts).runner, DEADLINE_SECONDS});

    if (check == EMPTY_CHECK_DATABASE)
        mount_database_login(arena, job, facts);
    return job;
}

bool empty_check_refuse(struct arena *arena, enum empty_check check,
                        const struct empty_check_facts *facts, struct errand_finding finding,
                        struct error *error)
{
    const char *purpose = checks[check].purpose, *name = subject_of(arena, check, facts).name;

    if (finding.what == FOUND_USED)
        return refuse(error, checks[check].used, "spec.%s.credentialsSecret: %s already %s",
                      purpose, name, checks[check].if_used);
    if (check == EMPTY_CHECK_DATABASE && text_matches(finding.cause, INSTALL_LOGIN_REFUSED))
        return refuse(error, checks[check].unreachable,
                      "spec.%s.credentialsSecret: %s refuses the login; correct the user and "
                      "password in the Secret (%s)",
                      purpose, name, finding.cause);
    return refuse(error, checks[check].unreachable,
                  "spec.%s.credentialsSecret: cannot see whether %s is empty; %s (%s)", purpose,
                  name, checks[check].if_unreachable, finding.cause);
}

bool empty_check_uphold(enum empty_check check, json_object *instance, struct error *error)
{
    const enum reason reasons[] = {checks[check].used, checks[check].unreachable};
    json_object *ready = object_condition(instance, "Ready");

    array_each (reason, reasons)
        if (condition_has_reason(ready, *reason))
            return refuse(error, *reason, "%s", json_text(ready, "message"));
    return true;
}
