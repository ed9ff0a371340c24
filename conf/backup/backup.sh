# shellcheck shell=sh source-path=SCRIPTDIR
# The task that takes a backup. A first pass fills the repository while users work, and the second
# takes the dump and the last changes in the pause. Both are saved as "unconfirmed". Only the tag
# "backup", which the second gets once all has gone well, makes a snapshot count.
. ./common.sh
. ./repository.sh
. ./peers.sh
. ./left-out.sh

LONG_PASS=6000 # a minute, after which another pass is worth it to keep the pause short

centiseconds() {
	read -r uptime _ </proc/uptime
	echo "${uptime%.*}${uptime#*.}"
}

excluded() {
	left_out config /nextcloud/config
	left_out data /nextcloud/data
}

save() {
	run backup /nextcloud --host nextcloud --tag unconfirmed --json --exclude-file /dev/stdin "$@"
}

# Nothing but the kubelet changes this file, when it sets the group of the whole volume for a pod.
last_regrouping() {
	stat -c %z /nextcloud/data/.ncdata 2>/dev/null || true
}

# What this pass cannot read, the last one either reads or fails on.
save_while_users_work() {
	regrouped_at=$(last_regrouping)
	tell objects copy early
	excluded | save | tee -a /tmp/passes | report_progress 0 "$files_percent" ||
		{ status=$? && [ $status = 3 ]; } || fail_as_restic "$status"
	hear objects
}

# restic reads its patterns after it has derived its key and locked the repository, which takes
# a second. More comments than a pipe holds make this wait until it has got that far.
start_last_pass() {
	mkfifo /tmp/patterns
	if [ "$HAS_PODS" ]; then
		# With every ctime new, all would be read again in the pause. Size, mtime and inode still count.
		[ "$(last_regrouping)" = "$regrouped_at" ] && ignores=false || ignores=true
		save --no-scan --ignore-ctime="$ignores" </tmp/patterns >>/tmp/passes &
	else
		{ save </tmp/patterns | tee -a /tmp/passes | report_progress 0 "$files_percent"; } &
	fi
	last_pass=$!
	exec 9>/tmp/patterns
	awk 'BEGIN { while (lines++ < 1100) printf "#%1000s\n", "" }' >&9 || wait $last_pass || fail_as_restic $?
}

finish_last_pass() {
	excluded >&9
	exec 9>&-
	wait $last_pass || fail_as_restic $?
}

# Only the safety backup of a restore may lack something, and says so.
lacks() {
	[ "$REASON" = restore ] || fail "no-$1"
	echo "$1" >>/nextcloud/operator/lacks
	tags=$tags,lacks=$1
}

tags=backup,reason=$REASON,version=$VERSION,database=$DATABASE
files_percent=90
[ -z "$HAS_OBJECTS" ] || files_percent=10

connect
ask nextcloud prepare
[ "$answer" = ok ] || lacks files
tell database look
open_repository
hear database
has_database=$answer
[ "$has_database" = ok ] || lacks database

cat /private/applied.json >/nextcloud/operator/applied.json
[ ! -s /private/kit ] || cat /private/kit >/nextcloud/operator/kit
if [ "$HAS_OBJECTS" ]; then
	read_snapshots
	open_objects "$(backups_with_objects | sed -n '1s/ .*//p')"
	echo "$objects_password" >/nextcloud/operator/objects-password
fi

if [ "$HAS_PODS" ]; then
	began=$(centiseconds)
	save_while_users_work
	ask nextcloud hold_cron
	[ $(($(centiseconds) - began)) -lt $LONG_PASS ] || save_while_users_work
fi

start_last_pass
began=$(centiseconds)
ask nextcloud pause
tell objects copy last
[ "$has_database" != ok ] || ask database dump
finish_last_pass
hear objects
objects=$answer
ask nextcloud resume
exact=false
[ "$answer" != exact ] || exact=true
paused=$((($(centiseconds) - began + 99) / 100))
[ "$paused" -le "$MAX_PAUSE" ] || paused=$MAX_PAUSE
[ "$HAS_PODS" ] || paused=0
report_percent 95

if [ $exact = false ] && [ "$has_database" = ok ]; then
	ask database encryption
	[ "$answer" = off ] || fail encrypted
fi
object_bytes=0 object_bytes_added=0
if [ "$HAS_OBJECTS" ]; then
	# shellcheck disable=SC2086 # four words
	set -- $objects
	[ $exact = false ] || [ "$4" = 0 ] || fail objects-vanished "$4"
	tags=$tags,objects=$1,object-bytes=$2 object_bytes=$2 object_bytes_added=$3
fi

jq -Rn '[inputs | fromjson? | objects | select(.message_type == "summary")]' /tmp/passes >/tmp/summaries
saved=$(jq -er 'last.snapshot_id' /tmp/summaries)
must tag --set "$tags,exact=$exact" "$saved" >/dev/null
read_snapshots
result=$(jq -ec --arg saved "$saved" --slurpfile passes /tmp/summaries "
	.[] | select(.original == \$saved) | {
		snapshot: .id[:8], exact: $exact, pausedSeconds: $paused,
		bytes: (.summary.total_bytes_processed + $object_bytes),
		bytesAdded: (([\$passes[0][].data_added_packed] | add) + $object_bytes_added)
	}" /tmp/snapshots)
[ "$REASON" != upgrade ] || ask nextcloud stay_paused
report_with_snapshots "$result"
