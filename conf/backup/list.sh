# shellcheck shell=sh source-path=SCRIPTDIR
# The task that opens the repository, or makes it, and lists its backups.
. ./common.sh
. ./repository.sh

open_repository or-make
read_snapshots
report_with_snapshots '{}'
