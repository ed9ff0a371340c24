/* The command line, read as kubectl reads its own. */
#pragma once

#include "contrib/kubectl-nextcloud/commands.h"
#include "lib/base/json.h"

struct options {
    const struct verb *verb; /* NULL only beside --help */
    const char *name;
    json_object *arguments; /* what follows the name */
    json_object *flags;     /* by long name: text, a boolean for a switch, a list if it repeats */
};

bool options_flag_is_for(const struct flag *flag, const struct verb *verb);

/* `words` ends in NULL. After a failure, `verb` is set if it was found. */
bool options_parse(struct arena *arena, const char *const *words, struct options *options_r,
                   struct error *error);

/* The value of a DURATION flag. */
double options_seconds(const struct options *options, const char *flag, double fallback);

/* Whether the verb is to follow what it has made. */
bool options_wait(const struct options *options);

/* The flags that lie over a kubeconfig, as lib/kube/kubeconfig.h takes them. */
json_object *options_over_kubeconfig(struct arena *arena, const struct options *options);
