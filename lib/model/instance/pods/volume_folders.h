/* Nextcloud's folders, for a container that mounts the chart's volumes whole. */
#pragma once

#include "lib/base/json.h"

struct volume_folders {
    json_object *mounts; /* as a container lists them */
    json_object *paths;  /* in that container: html, data, config and the others */
};

struct volume_folders volume_folders_read(struct arena *arena, json_object *values);
