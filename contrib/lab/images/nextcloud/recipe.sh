# shellcheck shell=bash
# lab.test/stand-in-nextcloud: one layer with PHP and the code, and a thin one per release.

build_nextcloud() {
	local root=$WORK/nextcloud
	(
		cd "$DEBIAN" || exit
		take_linked nextcloud usr/bin/{php8.2,rsync,su} \
			usr/lib/php/2*/{pdo,pdo_sqlite,pdo_pgsql,mysqlnd,pdo_mysql,posix,fileinfo}.so \
			usr/lib/*/security/pam_{rootok,unix,deny,permit}.so
	)
	chmod u+s "$root/usr/bin/su"
	add_user nextcloud www-data 33 /var/www
	printf '%s:*:20000::::::\n' root www-data nobody >"$root/etc/shadow"
	install --directory --owner 33 --group 33 --mode 1777 "$root/var/www/html"
	mkdir -p "$root"/docker-entrypoint-hooks.d/{{pre,post}-{installation,upgrade},before-starting}

	put nextcloud nextcloud/su.pam etc/pam.d/su
	put nextcloud nextcloud/php.ini usr/local/etc/php/conf.d/nextcloud.ini
	put nextcloud nextcloud/entrypoint entrypoint.sh
	printf '/%s\n' {config,data,custom_apps,themes}/ version.php nextcloud-init-sync.lock >"$root/upgrade.exclude"
	put nextcloud nextcloud/web-server usr/local/bin/apache2-foreground
	put nextcloud nextcloud/router.php usr/local/lib/router.php
	put nextcloud nextcloud/apps.txt usr/share/app-store/apps.txt
	put nextcloud nextcloud/server usr/src/nextcloud
	mkdir -p "$root"/usr/src/nextcloud/{custom_apps,data,themes} "$root/etc/php/8.2/cli"
	ln -s /usr/local/etc/php/conf.d "$root/etc/php/8.2/cli/conf.d"
	ln -s /usr/bin/php8.2 "$root/usr/local/bin/php"

	build_release 32.0.2.2 0
	build_release 33.0.2.2 1
	build_release 34.0.1.2 2
}

# build_release VERSION COLUMN: COLUMN counts the versions in a line of apps.txt from 0.
build_release() {
	local version=$1 tag=${1%.*} major=${1%%.*} id kind rest versions
	local root=$WORK/nextcloud-$tag
	while read -r id kind rest; do
		read -ra versions <<<"$rest"
		if [[ $kind == on-* ]]; then
			((major >= ${kind#on-})) && kind=on || kind=off
		fi
		if [[ $kind == store ]]; then
			write_app "$root/usr/share/app-store" "$id" "${versions[$2]}" "$major"
		elif [[ ${versions[$2]} != - ]]; then
			write_app "$root/usr/src/nextcloud/apps" "$id" "${versions[$2]}" "$major"
			echo "$id = \"$kind\"" >>"$root/usr/src/nextcloud/shipped.ini"
		fi
	done < <(grep '^[a-z]' "$HERE/nextcloud/apps.txt")
	cat >"$root/usr/src/nextcloud/version.php" <<-END
		<?php
		\$OC_Version = [${version//./, }];
		\$OC_VersionString = '$tag';
	END

	image "lab.test/stand-in-nextcloud:$tag" '{
		"Entrypoint": ["/entrypoint.sh"], "Cmd": ["apache2-foreground"], "StopSignal": "SIGWINCH",
		"WorkingDir": "/var/www/html", "ExposedPorts": {"80/tcp": {}},
		"Env": ["PATH='"$SEARCH_PATH"'", "PHP_MEMORY_LIMIT=512M", "NEXTCLOUD_VERSION='"$tag"'"]
	}' base nextcloud "nextcloud-$tag"
}

# write_app FOLDER ID VERSION MAJOR
write_app() {
	mkdir -p "$1/$2/appinfo"
	cat >"$1/$2/appinfo/info.xml" <<-END
		<info>
		  <id>$2</id>
		  <version>$3</version>
		  <dependencies><nextcloud min-version="$4" max-version="$4"/></dependencies>
		</info>
	END
}
