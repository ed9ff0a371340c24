# shellcheck shell=sh
# What a backup leaves out, and a restore leaves alone.

# left_out FOLDER PREFIX: prints restic's patterns for that folder. Each is anchored, since users
# may have files of the same names.
left_out() {
	case $1 in
	config) printf '%s\n' "$2/.operator-*" "$2/operator-pause.config.php" ;;
	data)
		echo "$2/.operator-rollback"
		# A folder of such a name is a user's.
		for log in nextcloud.log nextcloud.log.1 audit.log audit.log.1 updater.log; do
			[ -d "/nextcloud/data/$log" ] || echo "$2/$log"
		done
		[ -z "$SQLITE_FILE" ] || printf '%s\n' "$2/$SQLITE_FILE" "$2/$SQLITE_FILE-wal" \
			"$2/$SQLITE_FILE-shm" "$2/$SQLITE_FILE-journal"
		;;
	esac
}
