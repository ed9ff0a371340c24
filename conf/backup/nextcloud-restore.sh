# shellcheck shell=sh source-path=SCRIPTDIR
# The part of a restore that needs Nextcloud's image: the pause, the code, config.php and Redis.
. ./common.sh
. ./gate.sh
. ./login.sh

# An image that the user has chosen need not be of the backup's version.
on_check_version() {
	[ "$VERSION" ] || return 0
	failure_code=$NOTHING_CHANGED
	# shellcheck disable=SC2016 # PHP's variable
	found=$(try other-version php -r 'require "/usr/src/nextcloud/version.php"; echo $OC_VersionString;')
	[ "$found" = "$VERSION" ] || fail other-version "$found in place of $VERSION"
	failure_code=1
}

# A volume that the host has named may be the source's own.
on_claim_volume() {
	failure_code=$NOTHING_CHANGED
	[ "$(cat $CONFIG/.operator-origin 2>/dev/null)" = "$ORIGIN" ] ||
		{ [ ! -s $CONFIG/config.php ] && [ ! -e /nextcloud/data/.ncdata ] && [ ! -e /nextcloud/data/.ocdata ]; } ||
		fail volume-in-use
	echo "$ORIGIN" | try volume tee $CONFIG/.operator-origin >/dev/null
	failure_code=1
}

on_await_upload() {
	touch /tmp/awaits-upload
	until [ -e /tmp/committed ]; do sleep 0.2; done
}

on_prepare_upload() {
	install_gate
	pause_for_ever
}

on_prepare() {
	install_gate
	pause_for_ever
	# restic deletes nothing from a target whose folder in the snapshot is empty, as these may be.
	try volume find /nextcloud/custom_apps /nextcloud/themes -mindepth 1 -prune -exec rm -rf {} +
	# restic could not set the mode of what is another user's, such as the kubelet's mount points.
	set -- "$CONFIG"
	[ "$IS_ROLLBACK" ] || set -- "$@" /nextcloud/data
	try volume find "$@" -mindepth 1 ! -user "$(id -u)" ! -name '.operator-*' \
		! -name operator-pause.config.php -prune -exec rm -rf {} +
}

adopt_config() {
	objection=$(try config php /scripts/adopt-config.php)
	case $objection in
	*same-redis) [ -z "$SOURCE_LIVES" ] || fail same-redis ;;
	*other-database*) fail other-database "${objection##* }" ;;
	esac
	# Before 33 there is no memcache_customprefix, so the source's keys would pass for its own.
	if [ "$REDIS" = external ] && [ "${REDIS_HOST:-}" ] && [ "${VERSION%%.*}" -lt 33 ]; then
		keys=$(try redis php /scripts/empty-redis.php count)
		[ "$keys" = :0 ] || fail same-redis
	fi
}

on_read_config() {
	[ -z "$IS_FIRST" ] || adopt_config
	try config php /scripts/read-config.php
}

# As the image's entrypoint does. It would take a volume without version.php for one to install on.
on_copy_code() {
	try volume rsync -rlD --checksum --delete --exclude-from=/upgrade.exclude /usr/src/nextcloud/ /html/
	try volume rsync --ignore-times /usr/src/nextcloud/version.php /html/
}

on_finish() {
	if [ "$IS_FIRST" ]; then
		try database php /scripts/adopt-database.php
	elif [ "$REDIS" ]; then
		try redis php /scripts/empty-redis.php
	fi
	try volume sync -f /html /nextcloud/data
}

share_authority
serve
