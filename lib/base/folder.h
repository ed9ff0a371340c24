/* Folders. Errors name the path. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"

/* Makes a folder with its parents, and checks that only we can write in it. */
bool folder_make_private(const char *path, struct error *error);

/* Removes a folder with all that is in it. One that is absent is no error. */
bool folder_remove(const char *path, struct error *error);

/* The folder in which `path` lies. */
const char *folder_of(struct arena *arena, const char *path);
