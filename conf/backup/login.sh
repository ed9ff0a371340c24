# shellcheck shell=sh disable=SC2034 # its users read the variables
# The login to a database server: from the instance's Secret, or else from config.php.

DUMP=/nextcloud/database/dump.sql
AUTHORITY=/login/ca.crt

# In Nextcloud's image, since those of the databases' clients may know no public authority.
share_authority() {
	[ -z "${DB_SSLROOTCERT:-}" ] || try database cp "$DB_SSLROOTCERT" $AUTHORITY
}

read_login() {
	if [ "$LOGIN" = config ]; then
		[ -e /login/address ] || fail no-login
		DB_ADDRESS=$(cat /login/address) DB_NAME=$(cat /login/name)
		DB_USER=$(cat /login/user) DB_PASSWORD=$(cat /login/password)
	fi
	port=${DB_ADDRESS##*:} host=${DB_ADDRESS%:*}
	host=${host#[} host=${host%]}
}

# wait_for COMMAND...: a server that has just been started or made anew gets 45 s.
wait_for() {
	limit=$(($(date +%s) + 45))
	until "$@" >/dev/null 2>&1 || [ "$(date +%s)" -ge $limit ]; do sleep 1; done
}

# Whether the dump has Nextcloud's tables, and was written to its end.
check_dump() {
	grep -aq '^CREATE TABLE .*appconfig' $DUMP || fail bad-dump
	tail -n 12 $DUMP | grep -aqi '^-- .*dump complete' || fail bad-dump
}
