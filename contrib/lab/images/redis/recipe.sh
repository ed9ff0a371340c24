# shellcheck shell=bash
# lab.test/redis:7: Debian's Redis, started as the official image starts it.

build_redis() {
	take_linked redis usr/bin/redis-{check-rdb,cli}
	# Debian ships one program, which acts on the name that it is called by.
	mv "$WORK"/redis/usr/bin/redis-{check-rdb,server}
	add_user redis redis 999 /data
	put redis redis/redis-server usr/local/bin/redis-server
	put redis redis/entrypoint usr/local/bin/docker-entrypoint.sh

	image lab.test/redis:7 '{
		"Entrypoint": ["docker-entrypoint.sh"], "Cmd": ["redis-server"], "WorkingDir": "/data",
		"Env": ["PATH='"$SEARCH_PATH"'"]
	}' base redis
}
