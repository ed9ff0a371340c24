/*
 * An instance's record: a ConfigMap beside its data that lives as long as the data, and holds all
 * that must survive the loss of the instance's status or of the instance. Each key is JSON.
 *
 *   placement  where the data lies (placement.h)
 *   version    the pin (version.h)
 *   images     of the managed servers, pinned too
 *   layers     what it remembers of its spec's layers (layers.h)
 *   plainHttp  {host}, while that is served without HTTPS
 *   emptyDatabase  {place}: the external database that held no Nextcloud before the install
 *   release    {chartVersion, values}, for the release job; too large to be cached
 *   released   {digest, own, inputs, changed, replicas, redis}: its digest and its causes, and
 *                podless              no release so far has had a pod
 *                retriesInstall       an earlier one has, and was never seen installed
 *                wasHealthy           the instance was well before it, so it may be halted
 *   setup      {settings, admin, mail, apps, oidc, ...}, for the configure job
 *   applied    what the configure job has done:
 *                installed, inUse     it has seen it installed; somebody may have logged in
 *                admin, apps, oidc    digests of what it has set
 *                newAdmin             {digest, taken}: a user:add that may have been cut off
 *                providers            the names of our OpenID Connect providers that are in service
 *                keptProvider         the one that stays because its new name was refused
 *                keys                 the settings that it has to unset when they leave the spec
 *                version              the last one whose upgrade is finished
 *                prepared             how things stood before the next or the present upgrade
 *                unconverged          the apps that hold that up, with `retry` for the next try
 *                accepted             those that a person has agreed to go on without
 *                ownsMaintenanceMode  if it is on, we are the cause
 *                maintainedAt, requests
 */
#pragma once

#include "lib/base/json.h"

/* Refuses a record that is damaged, since what it lacks would read as permission. NULL passes. */
bool record_check(json_object *record, struct error *error);

/* NULL if the record or the key is absent. */
json_object *record_get(struct arena *arena, json_object *record, const char *key);
void record_put(json_object *record, const char *key, json_object *value);

/* What status.desired.configuration must be for this setup, URL and binding. */
const char *configuration_digest(struct arena *arena, json_object *setup, json_object *desired);

/*
 * A copy with the keys that format 1 lacks, worked out from what that left behind. `ingress` is the
 * instance's, or NULL.
 */
json_object *record_migrate(struct arena *arena, json_object *record, json_object *instance,
                            json_object *ingress);
bool record_needs_migration(json_object *record);
