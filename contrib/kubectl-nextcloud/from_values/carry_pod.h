/* The image, the volume, the size of the pod, where it runs, and its background jobs. */
#pragma once

#include "contrib/kubectl-nextcloud/from_values/translation.h"

void carry_pod(struct translation *translation);
