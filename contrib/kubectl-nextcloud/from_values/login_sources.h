/*
 * The chart takes each part of a login from its values, from a Secret under a key of the user's
 * choice, or from a variable.
 */
#pragma once

#include "contrib/kubectl-nextcloud/from_values/translation.h"

#define S3 "nextcloud.objectStore.s3"
#define MAIL "nextcloud.mail"

/* Brings all three to the part's place in the values, and a Secret's key as {name, key}. */
void login_sources_gather(struct translation *translation);
