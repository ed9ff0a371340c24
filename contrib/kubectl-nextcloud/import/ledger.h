/*
 * Every path that has been seen, with its checksum, and every line of SHA256SUMS. There may be
 * millions, so they lie in a temporary file that has no name.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"

struct ledger;

struct ledger *ledger_new(struct arena *arena, struct error *error);

/* `sum` is NULL for a folder, and "" for a file that has none. Fails for a file that comes twice,
 * or that is also a folder. */
bool ledger_add(struct ledger *ledger, const char *path, const char *sum, struct error *error);

/* A line as sha256sum writes it, without its end. */
bool ledger_expect(struct ledger *ledger, const char *line, struct error *error);

/* Fails with the name of a file that is missing, has another sum, or is not expected. */
bool ledger_compare(struct ledger *ledger, struct error *error);
