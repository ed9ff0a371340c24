# shellcheck shell=sh source-path=SCRIPTDIR
# The task that opens the repository, or makes it, and lists its backups. For a restore, it only lists.
. ./common.sh
. ./repository.sh

if [ "$ONLY_READS" ]; then choose_password; else open_repository; fi
read_snapshots
report_with_snapshots '{}'
