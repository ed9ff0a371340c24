# shellcheck shell=sh source-path=SCRIPTDIR
# The task that puts a backup in place of the instance's data. It may be cut off and run again.
. ./common.sh
. ./repository.sh
. ./peers.sh
. ./left-out.sh

# restore FOLDER FROM TO: one at a time, since each is a mount whose own mode is not ours to set.
restore() {
	left_out "$1" '' >/tmp/patterns
	run restore "$SNAPSHOT:/nextcloud/$1" --target "/nextcloud/$1" --no-lock --json --delete \
		--overwrite always --exclude-file /tmp/patterns --include-xattr 'user.*' |
		report_progress "$2" "$3" || fail_as_restic $?
}

# Nothing changes until all that the restore needs is known to be there.
failure_code=$NOTHING_CHANGED
connect
ask nextcloud check_version
[ -z "$IS_FIRST" ] || ask nextcloud claim_volume
choose_password
restore operator 0 1
[ ! -e /nextcloud/operator/lacks ] || fail partial-snapshot
restore database 1 5
if [ "$HAS_OBJECTS" ]; then
	read_snapshots
	list=$(backups_with_objects | sed -n "s/^${SNAPSHOT}[0-9a-f]* //p")
	[ "$list" ] || fail partial-snapshot
	ask objects open "$(cat /nextcloud/operator/objects-password)"
	ask objects find "$list"
fi

failure_code=1
ask nextcloud prepare
restore config 5 6
ask nextcloud read_config
tell nextcloud copy_code
tell database load
tell objects restore
restore custom_apps 6 9
restore themes 9 10
if [ "$HAS_OBJECTS" ]; then
	restore data 10 10
elif [ -z "$IS_ROLLBACK" ]; then
	restore data 10 90
fi
hear objects
hear database
hear nextcloud
report_percent 95
ask nextcloud finish
jq -c '{result: {applied: .}}' /nextcloud/operator/applied.json
