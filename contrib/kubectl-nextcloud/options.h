/* The command line, read as kubectl reads its own. */
#pragma once

#include "lib/base/json.h"

struct verb {
    const char *name, *alias;
    const char *operands; /* "", "NAME" or "NAME -- ARGUMENT..." */
    const char *summary, *details, *examples;
};

struct flag {
    const char *name;
    char letter;
    const char *value; /* what help calls it; NULL for a switch */
    const char *verbs; /* those that take it; NULL is all */
    const char *help;
    const char *pattern, *expected; /* what a value must match, and that in words */
    const char *implied;            /* the value if no "=" gives one */
    bool repeats;
};

/* Each ends in a row without a name. */
extern const struct verb verbs[];
extern const struct flag flags[];

struct options {
    const struct verb *verb; /* NULL only beside --help */
    const char *name;
    json_object *arguments; /* what follows the name */
    json_object *flags;     /* by long name: text, a boolean for a switch, a list if it repeats */
};

bool flag_is_for(const struct flag *flag, const struct verb *verb);

/* `words` ends in NULL. After a failure, `verb` is set if it was found. */
bool options_parse(struct arena *arena, const char *const *words, struct options *options_r,
                   struct error *error);

/* The value of a DURATION flag. */
double options_seconds(const struct options *options, const char *flag, double fallback);

/* The flags that lie over a kubeconfig, as lib/kube/kubeconfig.h takes them. */
json_object *options_over_kubeconfig(struct arena *arena, const struct options *options);
