/* The entries of a tar archive on this machine, plain or packed with gzip, bzip2, xz or zstd. */
#pragma once

#include "contrib/kubectl-nextcloud/import/intake.h"

/*
 * Reads it to its end. `top` is "", or the folder in it that holds all else. Fails as the intake
 * does, and for an archive that is damaged or cut, or holds anything but files and folders in it.
 */
bool from_archive_read(const char *file, const char *top, struct intake *intake,
                       struct error *error);
