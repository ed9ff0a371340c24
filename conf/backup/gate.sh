# shellcheck shell=sh
# The file in Nextcloud's configuration that makes a pause, and the files that it reads.

CONFIG=/nextcloud/config
PAUSE=$CONFIG/.operator-pause
FOR_EVER=9999999999

install_gate() {
	! cmp -s /scripts/pause.config.php $CONFIG/operator-pause.config.php || return 0
	rm -f $CONFIG/.operator-gate
	try volume cp /scripts/pause.config.php $CONFIG/.operator-gate
	try volume sync $CONFIG/.operator-gate
	try volume mv -f $CONFIG/.operator-gate $CONFIG/operator-pause.config.php
}

# set_end FILE TIME: in place and at one width, so that no reader finds the file empty.
set_end() {
	printf '%010d\n' "$2" 1<>"$1"
}

pause_for_ever() {
	try volume set_end "$PAUSE" $FOR_EVER
	try volume sync "$PAUSE"
}
