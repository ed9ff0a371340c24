/*
 * The chart cache, which all helm-workers share. A chart is made once, by whoever needs it first.
 * Beyond `cachedCharts` of the configuration, those that have lain unused the longest are removed.
 */
#pragma once

#include "workers/job.h"

/* Is to leave one *.tgz in `folder`, which is empty and its own. */
typedef bool chart_maker(struct job *job, const void *recipe, const char *folder);

/*
 * The path of the archive that `identity` stands for, or NULL. It stays there until the job ends.
 * Only a digest of `identity` reaches the disk, so a login may be a part of it.
 */
const char *chart_cache_get(struct job *job, const char *identity, chart_maker *make,
                            const void *recipe);
