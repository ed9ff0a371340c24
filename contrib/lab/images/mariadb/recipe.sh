# shellcheck shell=bash
# lab.test/mariadb:10: Debian's MariaDB behind the official image's variables.
# It also answers to the name of the official image that serves as a client.

build_mariadb() {
	take_linked mariadb usr/sbin/mariadbd usr/bin/{mariadb,mariadb-dump,my_print_defaults}
	take mariadb usr/bin/mariadb-install-db usr/share/mysql
	add_user mariadb mysql 999 /var/lib/mysql
	install --directory --owner 999 --group 999 --mode 1777 "$WORK/mariadb/run/mysqld"
	put mariadb mariadb/my.cnf etc/mysql/my.cnf
	put mariadb mariadb/entrypoint usr/local/bin/docker-entrypoint.sh

	image lab.test/mariadb:10,docker.io/library/mariadb:11.8 '{
		"Entrypoint": ["docker-entrypoint.sh"], "Cmd": ["mariadbd"], "Env": ["PATH='"$SEARCH_PATH"'"]
	}' base mariadb
}
