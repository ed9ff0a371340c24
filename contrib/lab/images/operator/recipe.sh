# shellcheck shell=bash
# lab.test/nextcloud-operator:lab: the last stage of contrib/container/Containerfile, which cannot
# be built here for want of its base image.

# instruction NAME: prints the arguments of that line of the Containerfile.
instruction() {
	sed -n "s/^$1 //p" "$HERE/../../container/Containerfile"
}

build_operator() {
	# The operator was linked against this machine's libraries.
	# shellcheck disable=SC2034 # take and libraries_of read it
	local FROM=/ user libraries
	user=$(instruction USER)

	make_root operator
	cp --recursive "$STAGED/usr/local" "$WORK/operator/usr"
	mapfile -t libraries < <(libraries_of "$STAGED"/usr/local/{bin,libexec/*}/*)
	take operator "${libraries[@]}" etc/ssl/certs/ca-certificates.crt
	take_linked operator usr/bin/{cat,dash,env,git,ls,sleep,ssh,touch} usr/lib/git-core/git-remote-http
	ln -s git-remote-http "$WORK/operator/usr/lib/git-core/git-remote-https"
	ln -s ../../bin/git "$WORK/operator/usr/lib/git-core/git"
	install "$TOOLS/helm" "$WORK/operator/usr/local/bin"
	add_user operator nextcloud-operator "${user%:*}" /home/nextcloud-operator

	image lab.test/nextcloud-operator:lab '{
		"Entrypoint": '"$(instruction ENTRYPOINT)"', "User": "'"$user"'",
		"Env": ["PATH='"$SEARCH_PATH"'"]
	}' operator
}
