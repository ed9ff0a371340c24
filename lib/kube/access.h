/*
 * How to reach the API server, and as whom.
 *
 * A *source* is what a kubeconfig or a pod says about that, and may point to files and a plugin.
 * An *access* is what those hold right now:
 *     {server, serverName, proxy, insecure, authority, token, certificate, key}
 * It may also have `actAs`, a user to impersonate, with `actAsUid` and `actAsGroups`.
 * Both are JSON, since the supervisor passes each new access on to its workers.
 */
#pragma once

#include "lib/base/process.h"

/*
 * From `kubeconfig` if given, else $KUBECONFIG, else the pod that we run in, else ~/.kube/config.
 * `context` may be NULL. In a pod, the source also has `namespace`.
 */
json_object *access_find_source(struct arena *arena, const char *kubeconfig, const char *context,
                                struct error *error);

/* In kubectl's order, where the pod comes last. See kubeconfig.h for `flags`. */
json_object *access_find_source_with_flags(struct arena *arena, const char *kubeconfig,
                                           json_object *flags, struct error *error);

/* Reads the source's files anew. */
json_object *access_read(struct arena *arena, json_object *source, struct error *error);

/*
 * Whether the source's login comes from an exec plugin, and if so how to run that. It may ask
 * questions if the source has `interactive`.
 */
bool access_plugin(struct arena *arena, json_object *source, struct program *program_r);

/* The plugin's answer, as {token, certificate, key, expires}, to be laid over an access. */
json_object *access_read_plugin(struct arena *arena, json_object *source,
                                const struct process *finished, struct error *error);

/* A kubeconfig that gives another program the same access, acting as `user`. */
const char *access_as_kubeconfig(struct arena *arena, json_object *access, const char *user);
