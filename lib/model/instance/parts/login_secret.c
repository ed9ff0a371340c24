/* Builders for the generated logins. */
#include "lib/model/instance/parts/login_secret.h"

#include <assert.h>

#include "lib/model/api/names.h"

/* Where in the random text each lies. */
enum { PASSWORD = 0, SALT = 32, NAME_SUFFIX = 64, END = 70 };
static_assert((int)END <= (int)PART_RANDOM_LENGTH, "the random text is too short");

static const char *password_from(struct arena *arena, const struct part_facts *facts)
{
    return text_copy(arena, facts->random + PASSWORD, SALT - PASSWORD);
}

json_object *login_secret_for_admin(struct arena *arena, const struct part *part,
                                    const struct part_facts *facts)
{
    /* A name that no tenant would pick for an admin of their own. */
    const char *name =
        text_format(arena, "admin-%.*s", END - NAME_SUFFIX, facts->random + NAME_SUFFIX);
    json_object *secret = part_new_secret(
        arena, facts->instance, part->name,
        json_build(arena, "{username: %s, password: %s}", name, password_from(arena, facts)));

    object_set_annotation(secret, ANNOTATION_SALT,
                          text_copy(arena, facts->random + SALT, NAME_SUFFIX - SALT));
    return secret;
}

json_object *login_secret_for_postgresql(struct arena *arena, const struct part *part,
                                         const struct part_facts *facts)
{
    const char *address = text_format(
        arena, "%s:%d", part_address(arena, facts->instance, part->name).name, part->server->port);

    return part_new_secret(
        arena, facts->instance, part->name,
        json_build(arena, "{address: %s, name: 'nextcloud', user: 'nextcloud', password: %s}",
                   address, password_from(arena, facts)));
}

json_object *login_secret_for_redis(struct arena *arena, const struct part *part,
                                    const struct part_facts *facts)
{
    return part_new_secret(arena, facts->instance, part->name,
                           json_build(arena, "{serverHost: %s, serverPort: %s, password: %s}",
                                      part_address(arena, facts->instance, part->name).name,
                                      text_format(arena, "%d", part->server->port),
                                      password_from(arena, facts)));
}

/* The record is made after the admin's login, and a server's image is pinned after the server's. */
bool login_secret_was_made(const struct part *part, const struct record *record)
{
    return text_equal(part->name, PART_INITIAL_ADMIN)
               ? object_uid(record->object) != NULL
               : json_member(record->images, part->name) != NULL;
}
