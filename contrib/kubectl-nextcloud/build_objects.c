/* Only what was asked for is set, so that the pool and the profile decide the rest. */
#include "contrib/kubectl-nextcloud/build_objects.h"

#include <math.h>
#include <string.h>

#include "lib/model/api/kind.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/command.h"

enum { DEFAULT_TTL = 3600, MOST_OUTPUT = 256 << 10 };

static json_object *spec_of(struct arena *arena, json_object *given)
{
    static const struct {
        const char *flag, *field;
    } fields[] = {
        {"profile", "profile"},
        {"version", "version"},
        {"host", "ingress.host"},
        {"ingress-class", "ingress.className"},
        {"tls", "ingress.tls.enabled"},
        {"tls-secret", "ingress.tls.secretName"},
        {"tls-external", "ingress.tls.external"},
        {"admin-secret", "admin.credentialsSecret"},
        {"size", "persistence.size"},
        {"database-secret", "database.credentialsSecret"},
        {"reclaim-policy", "reclaimPolicy"},
    };
    json_object *spec = json_build(arena, "{}");

    /* The operator gives every spare this label, whatever labels its template has. */
    if (json_at(given, "pool"))
        json_set(spec, "poolSelector.matchLabels",
                 json_build(arena, "{%s: %s}", LABEL_POOL, json_text(given, "pool")));
    array_each (field, fields)
        if (json_at(given, field->flag))
            json_set(spec, field->field, json_at(given, field->flag));
    json_each (app, json_at(given, "app"))
        json_set(spec, text_format(arena, "apps.custom.%s", json_text(app, "")),
                 json_build(arena, "{}"));
    return spec;
}

json_object *build_objects_claim(struct arena *arena, const struct options *options,
                                 struct error *error)
{
    json_object *given = options->flags;
    const char *host = json_text(given, "host");
    bool external = json_flag(given, "tls-external", false);

    if (strchr(options->name, '/'))
        error_set(error, NO_REASON, "%s makes a Nextcloud; give its name alone",
                  options->verb->name);
    else if (host && strpbrk(host, ":/"))
        error_set(error, NO_REASON, "--host is \"%.200s\"; give a DNS name alone", host);
    else if (!host && (json_flag(given, "tls", false) || json_at(given, "tls-secret") || external ||
                       json_at(given, "ingress-class")))
        error_set(error, NO_REASON,
                  "--tls, --tls-secret, --tls-external and --ingress-class need --host");
    else if (external && (json_at(given, "tls-secret") || !json_flag(given, "tls", true)))
        error_set(error, NO_REASON,
                  "--tls-external goes with neither --tls-secret nor --tls=false");
    else {
        json_object *claim =
            kind_new_object(arena, KIND_CLAIM, (struct address){.name = options->name});
        json_put(claim, "spec", spec_of(arena, given));
        return claim;
    }
    return NULL;
}

/* The API server would store other bytes in their place, and occ would act on those. */
static bool check_encoding(json_object *arguments, struct error *error)
{
    json_each (argument, arguments)
        for (const char *text = json_text(argument, ""); *text;)
            if (text_next_character(&text) < 0)
                return fail(error, "an argument is not UTF-8; convert it");
    return true;
}

static int ttl_of(const struct options *options)
{
    return (int)fmin(ceil(options_seconds(options, "ttl", DEFAULT_TTL)), INT32_MAX);
}

json_object *build_objects_command(struct arena *arena, const struct options *options,
                                   double timeout, struct error *error)
{
    json_object *commands = json_build(arena, "[%p]", options->arguments);
    json_object *command = kind_new_object(arena, KIND_COMMAND, (struct address){0});

    if (!check_encoding(options->arguments, error) || !command_arguments(arena, commands, error))
        return NULL;
    json_set(command, "metadata.generateName", json_string(arena, "occ-"));
    json_put(command, "spec",
             json_build(arena,
                        "{commands: %p, timeoutSeconds: %d, ttlSecondsAfterFinished: %d,"
                        " maxOutputBytes: %d}",
                        commands, (int)ceil(timeout), ttl_of(options), MOST_OUTPUT));
    return command;
}

json_object *build_objects_target(struct arena *arena, json_object *subject)
{
    return json_build(arena, "{kind: %s, name: %s}", json_text(subject, "kind"),
                      object_name(subject));
}

json_object *build_objects_backup(struct arena *arena, const struct options *options,
                                  json_object *subject)
{
    json_object *backup = kind_new_object(arena, KIND_BACKUP, (struct address){0});

    json_set(backup, "metadata.generateName", json_string(arena, "backup-"));
    json_put(backup, "spec",
             json_build(arena, "{targetRef: %p, ttlSecondsAfterFinished: %d}",
                        build_objects_target(arena, subject), ttl_of(options)));
    return backup;
}

json_object *build_objects_restore(struct arena *arena, const struct options *options,
                                   json_object *subject, const char *snapshot)
{
    json_object *restore = kind_new_object(arena, KIND_RESTORE, (struct address){0});

    json_set(restore, "metadata.generateName", json_string(arena, "restore-"));
    json_put(restore, "spec",
             json_build(arena, "{targetRef: %p, snapshot: %s, skipSafetyBackup: %p}",
                        build_objects_target(arena, subject), snapshot,
                        json_at(options->flags, "skip-safety-backup")));
    return restore;
}
