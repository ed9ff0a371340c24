# shellcheck shell=sh source-path=SCRIPTDIR
# The part of a restore that needs Nextcloud's image: the pause, the code, config.php and Redis.
. ./common.sh
. ./gate.sh

# An image that the user has chosen need not be of the backup's version.
on_check_version() {
	[ "$VERSION" ] || return 0
	failure_code=$NOTHING_CHANGED
	# shellcheck disable=SC2016 # PHP's variable
	found=$(try other-version php -r 'require "/usr/src/nextcloud/version.php"; echo $OC_VersionString;')
	[ "$found" = "$VERSION" ] || fail other-version "$found in place of $VERSION"
	failure_code=1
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

on_read_config() {
	try config php /scripts/read-config.php
}

# As the image's entrypoint does. It would take a volume without version.php for one to install on.
on_copy_code() {
	try volume rsync -rlD --checksum --delete --exclude-from=/upgrade.exclude /usr/src/nextcloud/ /html/
	try volume rsync --ignore-times /usr/src/nextcloud/version.php /html/
}

on_finish() {
	[ -z "$REDIS" ] || try redis php /scripts/empty-redis.php
	try volume sync -f /html /nextcloud/data
}

serve
