/* From the chart's values to mounts and paths. */
#include "lib/model/instance/pods/volume_folders.h"

#include "lib/base/text.h"
#include "lib/model/backup/backup_source.h"

struct volume_folders volume_folders_read(struct arena *arena, json_object *values)
{
    struct backup_source source = backup_source_read(arena, "", values);
    const struct source_folder all[] = {source.html,        source.data,   source.config,
                                        source.custom_apps, source.themes, source.home};
    struct volume_folders folders = {json_build(arena, "[]"), json_build(arena, "[]")};

    array_each (folder, all) {
        const char *root = text_format(arena, "/volumes/%s", folder->volume);
        if (!json_find(folders.mounts, "name", folder->volume))
            json_append(folders.mounts,
                        json_build(arena, "{name: %s, mountPath: %s}", folder->volume, root));
        json_append(folders.paths,
                    json_string(arena, text_format(arena, "%s/%s", root, folder->sub_path)));
    }
    return folders;
}
