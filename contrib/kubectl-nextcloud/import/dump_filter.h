/*
 * An SQL dump of PostgreSQL or MySQL on its way through: it is checked, its facts are gathered, and
 * what must not be loaded is overwritten with spaces. So its size stays, which a tar names first.
 */
#pragma once

#include "contrib/kubectl-nextcloud/import/dump_facts.h"

struct dump_filter;

/* Takes the bytes that come out. */
typedef bool dump_filter_sink(void *context, const char *bytes, size_t length, struct error *error);

/* `facts->type` must be set. */
struct dump_filter *dump_filter_new(struct arena *arena, struct dump_facts *facts,
                                    dump_filter_sink *sink, void *context);

/* Each fails as the sink does, or for a dump that cannot be loaded or is not whole. */
bool dump_filter_feed(struct dump_filter *filter, const char *bytes, size_t length,
                      struct error *error);
bool dump_filter_finish(struct dump_filter *filter, struct error *error);
