# shellcheck shell=sh source-path=SCRIPTDIR
# The task that removes old backups and unconfirmed snapshots, and perhaps verifies what is left.
. ./common.sh
. ./repository.sh
. ./peers.sh

connect
open_repository
read_snapshots
doomed=$(jq -r --arg old " $FORGOTTEN " '.[] | .id[:8] as $id |
	select(any(.tags[]; . == "unconfirmed") or ($old | contains(" \($id) "))) | .id' /tmp/snapshots)
# shellcheck disable=SC2086 # a list of ids
[ -z "$doomed" ] || must forget $doomed >/dev/null
report_percent 10

must prune >/dev/null
report_percent 50
read_snapshots
# The objects of a snapshot that was skipped would be taken for unused.
! grep -q '^Ignoring' /tmp/errors || fail_as_restic 1 damaged

backups_with_objects >/tmp/lists
if [ "$HAS_OBJECTS" ] && read -r newest _ </tmp/lists; then
	open_objects "$newest"
	ask objects tidy "$(cut -d ' ' -f 2 /tmp/lists | tr '\n' ' ')"
	[ -z "$VERIFIES" ] || ask objects verify
fi
[ -z "$VERIFIES" ] || run check --read-data-subset 2% >/dev/null || fail_as_restic $? damaged
report_with_snapshots '{}'
