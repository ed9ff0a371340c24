/* A command is told by the programs that it names, and by where it writes. */
#include "lib/model/instance/helm_values/root_needs.h"

#include "lib/base/text.h"
#include "lib/model/instance/helm_values/objections.h"

#define ROOT_PROGRAM                                                                    \
    "(^|[[:space:];&|(/"                                                                \
    "'\"])(apt|apt-get|apk|dpkg|pecl|chown|su|sudo|runuser|usermod|groupmod|crond|"     \
    "cron\\.sh|update-ca-certificates|a2(en|dis)(mod|conf|site)|docker-php-ext-[a-z]+|" \
    "install-php-extensions)($|[[:space:];'\"])"
#define WRITE_TO_IMAGE "(>>?|tee( -a)?|sed -i[^;&]* )[[:space:]]*/(etc|usr)/"
#define IN_NEXTCLOUD "nextcloud.securityContext"
#define IN_SIDECAR "cronjob.sidecar.securityContext"

/* The commands that run in the chart's own containers, and the contexts of those. */
static const struct {
    const char *path, *context;
} commands[] = {
    {"lifecycle.postStartCommand", IN_NEXTCLOUD},
    {"lifecycle.preStopCommand", IN_NEXTCLOUD},
    {"cronjob.sidecar.command", IN_SIDECAR},
    {"cronjob.sidecar.lifecycle.postStartCommand", IN_SIDECAR},
};
static const char *const container_lists[] = {EXTRA_CONTAINER_LISTS};

bool root_needs_context_asks(json_object *context)
{
    long user = json_integer(context, "runAsUser", -1);

    return user == 0 || (user < 0 && !json_flag(context, "runAsNonRoot", true));
}

static bool names_user(json_object *context)
{
    return json_at(context, "runAsUser") || root_needs_context_asks(context);
}

/* Whoever has chosen the user gets from us what the chart alone would give. */
static bool is_ours_to_choose(json_object *values, json_object *context)
{
    return !names_user(context) && !names_user(json_at(values, "nextcloud.podSecurityContext")) &&
           !names_user(json_at(values, "securityContext")) &&
           !root_needs_context_asks(json_at(values, IN_NEXTCLOUD));
}

static bool needs_root(json_object *command)
{
    json_each (word, command)
        if (text_matches(json_text(word, ""), ROOT_PROGRAM "|" WRITE_TO_IMAGE))
            return true;
    return false;
}

static bool command_lacks_root(json_object *values, const char *path, const char *context)
{
    return needs_root(json_at(values, path)) && is_ours_to_choose(values, json_at(values, context));
}

static bool container_lacks_root(json_object *values, json_object *container)
{
    return (needs_root(json_at(container, "command")) || needs_root(json_at(container, "args"))) &&
           is_ours_to_choose(values, json_at(container, "securityContext"));
}

/* With this variable the image's entrypoint runs a2disconf. */
static json_object *variable_that_lacks_root(json_object *values)
{
    return is_ours_to_choose(values, json_at(values, IN_NEXTCLOUD)) &&
                   !json_flag(values, "nginx.enabled", false)
               ? json_find(json_at(values, "nextcloud.extraEnv"), "name",
                           "APACHE_DISABLE_REWRITE_IP")
               : NULL;
}

void root_needs_find(json_object *values, json_object *objections)
{
    SCOPED_ARENA(arena);
    json_object *variable = variable_that_lacks_root(values);

    array_each (command, commands)
        if (command_lacks_root(values, command->path, command->context))
            objections_add(objections,
                           (struct objection){
                               command->path, NULL,
                               text_format(arena,
                                           "it needs root; build it into an image for spec.image, "
                                           "or set %s.runAsUser to 0",
                                           command->context),
                               json_at(values, command->path), OBJECTION_REFUSED});
    array_each (list, container_lists)
        json_each (container, json_at(values, *list))
            if (container_lacks_root(values, container))
                objections_add(objections, (struct objection){*list, json_text(container, "name"),
                                                              "it seems to need root; set its "
                                                              "securityContext.runAsUser",
                                                              container, OBJECTION_REFUSED});
    if (variable)
        objections_add(
            objections,
            (struct objection){"nextcloud.extraEnv", json_text(variable, "name"),
                               "it needs root; remove it, and see spec.ingress.trustedProxies",
                               variable, OBJECTION_REFUSED});
}

void root_needs_grant(struct arena *arena, json_object *values)
{
    json_object *root = json_build(arena, "0");

    if (variable_that_lacks_root(values))
        json_set(values, IN_NEXTCLOUD ".runAsUser", root);
    array_each (command, commands)
        if (command_lacks_root(values, command->path, command->context))
            json_set(values, text_format(arena, "%s.runAsUser", command->context), root);
    array_each (list, container_lists)
        json_each (container, json_at(values, *list))
            if (container_lacks_root(values, container))
                json_set(container, "securityContext.runAsUser", root);
}
