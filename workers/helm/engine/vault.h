/*
 * Where applications' revisions are kept: in the operator's namespace. Helm acts on what it finds
 * in a release as cluster admin, so it is given these, and never what the release's own namespace
 * shows. See revision.h for the two forms. A `secret` is a revision as helm writes it.
 */
#pragma once

#include "workers/helm/engine/relay.h"

/* Both are arrays, or NULL on failure: the first of metadata, the second of whole Secrets. */
json_object *vault_list(struct job *job, struct address release);
json_object *vault_list_shown(struct job *job, struct address release);

/* Whole, and NULL if there is none. */
bool vault_read(struct job *job, struct address release, long number, json_object **kept_r);

/* Keeps a revision, and takes `shown` for its counterpart as it is. That may be NULL. */
bool vault_keep(struct job *job, struct address release, json_object *secret, json_object *shown);

/* Keeps a revision, and shows it in place of `shown`, which is whole, or NULL if none was seen. */
bool vault_store(struct job *job, struct address release, json_object *secret, json_object *shown);

/* Deletes both forms. */
bool vault_drop(struct job *job, struct address release, long number);

/* Deletes each of these Secrets, which are all of one form. */
bool vault_delete_each(struct job *job, json_object *secrets);

/* Answers what helm asks of its storage. The context is the release's address. */
relay_filter vault_answer;
