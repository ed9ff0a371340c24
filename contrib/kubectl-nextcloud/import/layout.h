/* What each path of an export, or of an installation's folder, is to an import. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"

#define LAYOUT_CONFIG "config/config.php"
#define LAYOUT_MANIFEST "export.json"
#define LAYOUT_SUMS "SHA256SUMS"

enum role {
    ROLE_NONE,
    ROLE_MANIFEST,
    ROLE_SUMS,
    ROLE_CONFIG,
    ROLE_DUMP,
    ROLE_SQLITE, /* its file, or one of those beside it */
    ROLE_FILES,  /* data/, themes/ and the other *.config.php */
    ROLE_APP,    /* the code of one that does not come with Nextcloud */
};

/* Without "." and spare slashes, so "" for the top. Fails for a name that could lead out. */
const char *layout_clean(struct arena *arena, const char *name, struct error *error);

enum role layout_role(const char *path, bool is_folder);

/* Whether anything in this folder has a role. */
bool layout_is_worth_entering(const char *path);

/* Whether the app comes with that major version of Nextcloud or, for 0, with any. */
bool layout_is_shipped(const char *app, long major);
