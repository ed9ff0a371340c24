/* Building the script that a pod runs before Nextcloud starts. */
#include "lib/model/instance/occ_steps/start_script.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"

EMBED_FILE(start_script_head, "conf/start-script.sh");
EMBED_FILE(start_script_apps, "conf/start-apps.sh");

static const char *redis_step(struct arena *arena, json_object *system_settings)
{
    static const char *const keys[] = {"redis", "memcache.distributed", "memcache.locking"};
    const char *step = "forget_redis";

    array_each (key, keys)
        if (!json_member(system_settings, *key))
            step = text_format(arena, "%s %s", step, *key);
    return text_format(arena, "%s || true\n", step);
}

static const char *app_steps(struct arena *arena, json_object *declared)
{
    const char *steps = "";

    json_each_member (app, declared) {
        const char *id = app.key;
        if (!apps_id_is_valid(id))
            continue;
        if (json_flag(app.value, "", true))
            steps = text_format(arena,
                                "%sis_present %s || occ app:install %s --keep-disabled || true\n"
                                "is_enabled %s || occ app:enable %s || true\n",
                                steps, id, id, id, id);
        else
            steps = text_format(arena, "%s! is_enabled %s || occ app:disable %s || true\n", steps,
                                id, id);
    }
    if (!*steps)
        return steps;
    return text_format(arena, "\nkeep_limits=$(cat <<'END'\n%sEND\n)\n\n%s%s",
                       apps_keep_limits_code(), start_script_apps, steps);
}

const char *start_script_build(struct arena *arena, json_object *declared,
                               json_object *system_settings, const struct occ_done *done)
{
    /* One that an admin has set with occ is not ours to remove. */
    bool redis_may_be_ours = !done->keys || json_at(done->keys, "system.redis");

    return text_format(arena, "%s%s%s", start_script_head,
                       redis_may_be_ours ? redis_step(arena, system_settings) : "",
                       app_steps(arena, declared));
}
