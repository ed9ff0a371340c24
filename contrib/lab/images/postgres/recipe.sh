# shellcheck shell=bash
# lab.test/postgres:15: Debian's PostgreSQL behind the official image's variables.
# It also answers to the name of the official image that serves as a client.

build_postgres() {
	local root=$WORK/postgres home=usr/lib/postgresql/15
	take_linked postgres "$home"/bin/{postgres,initdb,pg_ctl,psql,pg_isready,pg_dump,pg_restore} \
		"$home"/lib/{plpgsql,dict_snowball}.so
	take postgres usr/share/postgresql/15/{extension/plpgsql{.control,--1.0.sql},timezonesets}
	add_user postgres postgres 999 /var/lib/postgresql
	chmod 666 "$root/etc/passwd"
	install --directory --owner 999 --group 999 --mode 1777 "$root/var/lib/postgresql/data" \
		"$root/run/postgresql"
	put postgres postgres/entrypoint usr/local/bin/docker-entrypoint.sh
	make_empty_cluster "$root/usr/share/postgresql/empty"
	rm "$root/$home/bin/initdb"

	image lab.test/postgres:15,docker.io/library/postgres:18 '{
		"Entrypoint": ["docker-entrypoint.sh"], "Cmd": ["postgres"], "StopSignal": "SIGINT",
		"Env": ["PATH='"$SEARCH_PATH:/$home/bin"'", "PGDATA=/var/lib/postgresql/data"]
	}' base postgres
}

# Runs initdb now, so that a first start only has to copy its result.
make_empty_cluster() {
	local scratch=$WORK/initdb
	take initdb usr/share/postgresql/15
	take_linked initdb usr/bin/locale
	cp --archive --link --force "$WORK/base/." "$WORK/postgres/." "$scratch"
	install -D --mode 666 /dev/null "$scratch/dev/null"
	env --ignore-environment "$(type -P chroot)" --userspec 999:999 "$scratch" \
		/usr/lib/postgresql/15/bin/initdb --pgdata /tmp/empty --username postgres --auth trust \
		--encoding UTF8 --locale C.UTF-8 --wal-segsize 1 --no-sync >/dev/null
	mv "$scratch/tmp/empty" "$1"
	cat "$HERE/postgres/postgresql.conf" >"$1/postgresql.conf"
	echo "host all all all scram-sha-256" >>"$1/pg_hba.conf"
	chmod --recursive a+rX "$1"
}
