# shellcheck shell=sh
# Run by `kubectl nextcloud import`, in the container `nextcloud` of the Job that waits for it.
#
#   upload.sh state           prints starting, waiting or loading
#   upload.sh receive BYTES   unpacks the tar on standard input, in place of any earlier one
#   upload.sh commit          lets the Job go on with it
set -eu
stop() { echo "$1" >&2 && exit 1; }

if [ "$1" = state ]; then
	[ ! -e /tmp/committed ] || exec echo loading
	[ ! -e /tmp/awaits-upload ] || exec echo waiting
	exec echo starting
fi

[ -e /tmp/awaits-upload ] || stop 'the Job awaits no upload'
exec 9>/tmp/upload.lock
flock -w 30 9 || stop 'another upload is under way'
[ ! -e /tmp/committed ] || stop 'an upload is being loaded already'
cd /nextcloud

if [ "$1" = commit ]; then
	[ -e /tmp/received ] || stop 'no whole upload has arrived'
	exec touch /tmp/committed
fi

rm -f /tmp/received
find config data custom_apps themes database -mindepth 1 ! -name .operator-origin -prune -exec rm -rf {} +
free=$(($(stat -f -c '%a * %S' data)))
[ "$2" -le $free ] || stop "the volume has room for $free bytes, and the data has $2"
umask 027
tar -x --no-same-owner --no-same-permissions --no-overwrite-dir
touch /tmp/received
