# shellcheck shell=sh disable=SC2016 # backticks are SQL's here
# dump.sh postgresql|mysql NAME: sends a dump as the entry NAME, in base64; see export/frames.h.
# The input has the values below, each a line of base64, and then the SQL that is to follow the dump.
set -euf
next() { read -r line && printf %s "$line" | base64 -d; }
host=$(next) port=$(next) name=$(next) user=$(next) password=$(next) sslmode=$(next)
next >/tmp/ca.crt
schema=$(next) rewritten=$(next) length=$(next)
head -c "$length" >/tmp/rows

postgresql() {
	for table in $rewritten; do set -- "$@" "--exclude-table-data=$schema.\"$table\""; done
	[ ! -s /tmp/ca.crt ] || export PGSSLROOTCERT=/tmp/ca.crt
	# Every database has that schema, and a server before 17 lacks that setting.
	PGHOST=$host PGPORT=$port PGDATABASE=$name PGUSER=$user PGPASSWORD=$password PGCONNECT_TIMEOUT=10 \
		PGSSLMODE=$sslmode pg_dump --no-password --schema "$schema" --encoding UTF8 --no-owner --no-privileges \
		--no-comments --no-tablespaces --lock-wait-timeout 60s "$@" |
		sed '1,/^CREATE TABLE /{/^CREATE SCHEMA public;/d;/^SET transaction_timeout /d;}'
}

mysql() {
	for table in $rewritten; do set -- "$@" "--ignore-table-data=$name.$table"; done
	if [ -s /tmp/ca.crt ]; then
		set -- --ssl-ca=/tmp/ca.crt --ssl-verify-server-cert "$@"
	elif [ "$sslmode" = disable ]; then
		set -- --skip-ssl --skip-ssl-verify-server-cert "$@"
	else
		set -- --ssl --skip-ssl-verify-server-cert "$@"
	fi
	# MySQL's own client fails on the first line, and the rest names the host's server and login.
	MYSQL_PWD=$password mariadb-dump --no-defaults --protocol=tcp --host="$host" --port="$port" \
		--user="$user" --default-character-set=utf8mb4 \
		--max-allowed-packet=1G --single-transaction --no-tablespaces --hex-blob "$@" -- "$name" |
		sed '1{/sandbox mode/d;};1,9{/^-- Host: /d;};/^\/\*!500/s/DEFINER=`[^`]*`@`[^`]*`//'
}

"$1" >/tmp/dump
tail -n 12 /tmp/dump | grep -aqi '^-- .*dump complete'
cat /tmp/rows >>/tmp/dump
echo "database $(wc -c </tmp/dump) $(date +%s) $2"
cat /tmp/dump
echo end
# A connection that closes may lose what is still on its way.
read -r line || true
