/*
 * The list of an erasure, kept in the cluster until nothing on it is pending. It is all that a
 * second run knows of what the first has deleted.
 */
#pragma once

#include "contrib/kubectl-nextcloud/erase/erasure.h"

/* Takes up an unfinished run's, or begins an empty one. It writes nothing. */
bool journal_open(struct session *session, struct erasure *erasure_r);

bool journal_save(struct erasure *erasure, bool is_rehearsal);
bool journal_remove(struct erasure *erasure);

struct address journal_address(const struct erasure *erasure);
