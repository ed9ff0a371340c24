/*
 * A values file on its way to a spec. Each step takes what it understands out of `values`, so
 * that nothing can get lost between the steps: what is taken is carried over, or listed.
 */
#pragma once

#include "lib/base/json.h"

/* One of the Secrets that the file names, with its data; NULL if it cannot be read. */
struct secret_reader {
    json_object *(*read)(void *context, const char *name);
    void *context;
};

struct translation {
    struct arena *arena;
    const char *name;      /* of the Nextcloud */
    const char *namespace; /* NULL if no flag names it */
    struct secret_reader reader;

    json_object *values, *spec, *secrets;
    json_object *left_out, *remarks; /* lines for a person, which show no password */
    bool is_incomplete;              /* a Secret lacks what the instance cannot do without */
};

/* Each removes the value and returns it. NULL if it is absent, and for an empty text. */
json_object *translation_take(struct translation *translation, const char *path);
const char *translation_take_text(struct translation *translation, const char *path);
json_object *translation_take_variable(struct translation *translation, const char *name);

/* A map whose values have become texts, as labels and annotations must be; NULL if it is empty. */
json_object *translation_take_texts(struct translation *translation, const char *path);

/* Nothing is set for NULL. */
void translation_set(struct translation *translation, const char *field, json_object *value);
void translation_set_text(struct translation *translation, const char *field, const char *text);

/* Moves a text to a field if it matches the pattern, and lists it if it does not. */
void translation_move_text(struct translation *translation, const char *path, const char *field,
                           const char *pattern);

void translation_leave_out(struct translation *translation, const char *what, const char *why);
void translation_remark(struct translation *translation, const char *text);

/* Takes a section, and lists its members, but for those that are empty or as `usual` has them. */
void translation_leave_rest(struct translation *translation, const char *path, json_object *usual,
                            const char *why);
