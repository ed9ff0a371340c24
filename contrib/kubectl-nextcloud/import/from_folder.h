/* The entries of files and folders on this machine. Each fails as the intake does, too. */
#pragma once

#include "contrib/kubectl-nextcloud/import/intake.h"

/*
 * The folder and what is in it, as `path`, which is "" for one that is laid out like an export.
 * A link inside is refused, unless nothing would be taken from there.
 */
bool from_folder_read(const char *folder, const char *path, struct intake *intake,
                      struct error *error);

/* One file as `path`. A dump may be packed with gzip. */
bool from_folder_read_file(const char *file, const char *path, struct intake *intake,
                           struct error *error);
