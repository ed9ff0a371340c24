/*
 * One pass over all that is imported. Every pass checks all of it, and one that has a writer also
 * packs what the new Nextcloud needs. So what is sent has been checked, even if it has changed.
 */
#pragma once

#include "contrib/kubectl-nextcloud/export/tar_writer.h"
#include "contrib/kubectl-nextcloud/import/survey.h"

struct intake;

struct intake_options {
    struct tar_writer *writer; /* or NULL */

    /* Is told the bytes that have gone by, piece by piece. False, with `error`, ends the pass. */
    bool (*report)(void *context, long bytes, struct error *error);
    void *context;
};

struct intake *intake_new(struct arena *arena, const struct intake_options *options,
                          struct error *error);

/* The entries from here on may be an export, so each is read for its checksum. */
void intake_start_summing(struct intake *intake);

/* These two are an entry_sink, for paths as layout_clean() gives them. */
bool intake_begin(void *intake, const struct entry *entry, struct error *error);
bool intake_write(void *intake, const void *bytes, size_t length, struct error *error);

/* If not, the entry is over: it is empty, or nothing would be done with its bytes. */
bool intake_awaits_bytes(const struct intake *intake);

/* If config/config.php has come only inside a folder, the name of that; else NULL. */
const char *intake_other_top(const struct intake *intake);

/* Fails if something is missing, damaged or does not fit the rest. The survey is in the arena. */
bool intake_finish(struct intake *intake, struct survey *survey_r, struct error *error);
