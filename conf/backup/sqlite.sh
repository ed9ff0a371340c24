# shellcheck shell=sh source-path=SCRIPTDIR
# Copies an SQLite database, with the PHP of Nextcloud's image.
. ./common.sh

LIVE=/nextcloud/data/$SQLITE_FILE
DUMP=/nextcloud/database/dump.db

# sql FILE STATEMENT
sql() {
	try database php /scripts/sqlite.php "$@"
}

# Leaves the name of the table of the apps' settings in $table, if the file is Nextcloud's.
find_table() {
	table=
	[ ! -s "$1" ] ||
		table=$(sql "$1" "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE '%appconfig' ORDER BY length(name)")
}

check_dump() {
	find_table $DUMP
	[ "$table" ] || fail bad-dump
}

on_look() {
	find_table "$LIVE"
	[ "$table" ] || answer=lost
}

on_dump() {
	sql "$LIVE" "VACUUM INTO '$DUMP'"
	check_dump
}

on_encryption() {
	value=$(sql $DUMP "SELECT lower(configvalue) FROM \"$table\" WHERE appid = 'core' AND configkey = 'encryption_enabled'")
	case $value in yes | 1 | true | on) ;; *) answer=off ;; esac
}

on_load() {
	check_dump
	[ ! -s /login/after.sql ] || sql $DUMP "$(cat /login/after.sql)"
	try volume rm -f "$LIVE" "$LIVE-wal" "$LIVE-shm" "$LIVE-journal"
	try volume cp $DUMP "$LIVE"
}

serve
