/* What is known of the Nextcloud that moves in, and whether its parts belong together. */
#pragma once

#include "contrib/kubectl-nextcloud/import/dump_facts.h"

struct survey {
    const char *version;  /* such as 33.0.2 */
    const char *database; /* as in spec.database.type */
    const char *identity; /* a digest, by which a second run knows the first one's Nextcloud */
    long bytes, database_bytes;
    json_object *apps;      /* of each enabled app, whether it is so for all accounts */
    json_object *with_code; /* the apps whose code comes along, as keys */
};

/* Sets the first three members from config_php_read()'s settings, or says why they will not do. */
bool survey_read_config(struct arena *arena, json_object *config, struct survey *survey,
                        struct error *error);

/* Whether the three belong together. `folders` has the names in the data folder, as keys. */
bool survey_check_match(json_object *config, const struct survey *survey,
                        const struct dump_facts *dump, json_object *folders, struct error *error);

struct survey survey_copy(struct arena *arena, const struct survey *survey);
