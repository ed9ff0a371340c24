# shellcheck shell=bash
# The layer under every server image, and the image that holds a pod's namespaces.

build_base() {
	local programs=(
		base64 basename bash cat chgrp chmod chown cmp comm cp cut dash date dd df diff dirname du
		echo env expr false find flock grep head id install ln ls mkdir mkfifo mktemp mv nice nohup
		pgrep printenv printf ps pwd readlink realpath rm rmdir sed seq setpriv setsid sha256sum
		sleep sort stat sync tail tar tee test timeout touch tr true uname uniq wc whoami xargs kill
	)
	make_root base
	take_linked base "${programs[@]/#/usr/bin/}"
	# PHP and PostgreSQL both load these, and through them 30 MB of ICU.
	(cd "$DEBIAN" && take_linked base usr/lib/*/libxml2.so.2 usr/lib/*/libpq.so.5)
	take base usr/share/zoneinfo/{UTC,Etc/UTC} usr/lib/locale/C.utf8
}

build_pause() {
	take pause usr/bin/catatonit
	image lab.test/pause:1 '{"Entrypoint": ["/usr/bin/catatonit", "-P"]}' pause
}
