# shellcheck shell=sh disable=SC3040 # BusyBox has pipefail
# Running restic, opening the repository, and the lines of the log that backup_report.c reads.

set -o pipefail
trap '' HUP # which `restic unlock` sends to a lock's process, to see whether it lives
mkfifo /tmp/errors.pipe

# Runs restic, and leaves its complaints in /tmp/errors.
run() {
	if [ "$ON_VOLUME" ]; then
		set -- --repo /rollback/.operator-rollback --insecure-no-password --no-cache "$@"
	else
		set -- --option s3.retries=2 --stuck-request-timeout 45s "$@"
	fi
	{ restic --retry-lock 30s "$@" <&9 2>/tmp/errors.pipe & } 9<&0
	awk -v restic=$! -f /scripts/retries.awk </tmp/errors.pipe >/tmp/errors
	wait $!
}

# fail_as_restic STATUS [CAUSE]
fail_as_restic() {
	case $1 in
	3) cause=unreadable ;;
	10) cause=no-repository ;;
	11) cause=locked ;;
	12) cause=passphrase ;;
	*) cause=${2:-restic} ;;
	esac
	fail "$cause" "$(tail -n 4 /tmp/errors | jq -Rr '(fromjson? | objects | .error.message // .message) // .')"
}

must() {
	run "$@" || fail_as_restic $?
}

# restic takes a lock for stale if it has this pod's fixed host name and its process is gone.
# A thread of the first `unlock` may have that process's number by chance, but not of both.
remove_own_locks() {
	[ -s /tmp/locks ] || return 0
	must unlock >/dev/null
	must unlock >/dev/null
}

change_password() (
	password=$RESTIC_PASSWORD
	export RESTIC_PASSWORD="$PREVIOUS_PASSWORD"
	must list locks --no-lock >/tmp/locks
	remove_own_locks
	echo "$password" | must key passwd --new-password-file /dev/stdin >/dev/null
)

# Makes it if it does not exist.
open_repository() {
	status=0
	run list locks --no-lock >/tmp/locks || status=$?
	case $status,${PREVIOUS_PASSWORD:+previous} in
	0,*) remove_own_locks ;;
	10,*) must init >/dev/null ;;
	12,previous) change_password ;;
	*) fail_as_restic $status ;;
	esac
}

# In place of that for a task that only reads, and may be in another instance's repository.
choose_password() {
	[ -z "${PREVIOUS_PASSWORD:-}" ] || run cat config --no-lock >/dev/null || [ $? != 12 ] ||
		RESTIC_PASSWORD=$PREVIOUS_PASSWORD
}

# restic only warns if the listing breaks off, or if it skips a snapshot that it cannot read.
read_snapshots() {
	must snapshots --no-lock --json |
		jq 'map(.tags //= []) | sort_by(.time) | reverse' >/tmp/snapshots
	! grep -q '^could not load' /tmp/errors || fail_as_restic 1
}

# Prints, newest first, each backup that has objects, with the name of their list.
backups_with_objects() {
	jq -r '.[] | .id + " " + (.tags[] | select(startswith("objects="))[8:])' /tmp/snapshots
}

report_percent() {
	printf '{"percent": %d}\n' "$1"
}

# report_progress FROM TO: turns restic's status lines into a percentage between the two.
report_progress() {
	jq -Rnc --unbuffered --argjson from "$1" --argjson to "$2" '
		foreach (inputs | fromjson? | .percent_done? | numbers | [., 1] | min) as $part
			({percent: $from}; {before: .percent, percent: ($from + $part * ($to - $from) | floor)};
			 select(.percent > .before) | {percent})'
}

# report_with_snapshots RESULT
report_with_snapshots() {
	jq -c --argjson result "$1" '
		map(select(any(.tags[]; . == "backup")))[:500] |
		(.[] | {snapshot: {id, time, tags, bytes: .summary.total_bytes_processed}}),
		{result: ($result + {listed: length})}' /tmp/snapshots
}
