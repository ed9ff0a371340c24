# shellcheck shell=bash
# The lab's folder: where it may be, how it is made and how it is recognised.

readonly MARKER=.nextcloud-operator-lab

folder_choose() {
	((EUID == 0)) || die "the lab needs root to map user ids into its namespaces; run it with sudo"
	[[ $1 ]] || die "DIR is empty; name a folder, such as /tmp/lab"
	DIR=$(realpath --canonicalize-missing -- "$1")
}

folder_check_new() {
	local parent=${DIR%/*}/
	[[ $DIR =~ ^[[:alnum:]/._+@-]+$ ]] ||
		die "'$DIR' would have to be quoted in the cluster's configuration;" \
			"choose a path of letters, digits and . _ + @ -"
	[[ ! $DIR/ =~ ^/(run|var/lib|var/log)/ ]] ||
		die "$DIR would be hidden, as the lab mounts its own /${BASH_REMATCH[1]};" \
			"choose a folder under /tmp or /var/tmp"
	[[ ! -e $DIR/$MARKER ]] || die "$DIR already holds a lab; run 'lab down $DIR' first"
	[[ ! -e $DIR || (-d $DIR && -z $(ls -A "$DIR")) ]] ||
		die "$DIR exists and is not an empty folder; choose a new one, as 'lab down' deletes it"
	[[ -d $parent ]] || die "$parent is not a folder; create it, or choose another place for the lab"
	setpriv --reuid "$HOST_UID" --regid "$HOST_UID" --clear-groups test -x "$parent" ||
		die "the lab's unprivileged user ($HOST_UID) cannot reach $parent;" \
			"choose a folder whose parents everyone may enter, such as /tmp/lab"
}

folder_check_is_lab() {
	[[ -f $DIR/$MARKER ]] || die "$DIR is not a lab; name a folder that 'lab up' made"
}

folder_create() {
	umask 022
	mkdir -p "$DIR"
	echo "'lab down' deletes this folder with all that is in it." >"$DIR/$MARKER"
	chmod 755 "$DIR"
	mkdir "$DIR"/{bin,cache,charts,etc,home,log,log/node,node,node/{containerd,kubelet},tmp,volumes}
	give_to_lab "$DIR"
}

give_to_lab() {
	chown --recursive "$HOST_UID:$HOST_UID" "$@"
}

# The marker goes last, so that a removal that was cut short can be repeated.
folder_delete() {
	find "$DIR" -mindepth 1 -maxdepth 1 ! -name "$MARKER" -exec rm -rf --one-file-system {} +
	rm "$DIR/$MARKER"
	rmdir "$DIR"
}
